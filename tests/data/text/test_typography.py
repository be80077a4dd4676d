import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from termloom_data.morphology import morphology_of
from termloom_data.text.typography import typeset

MARKS = morphology_of("zh").full_width_marks


@pytest.mark.parametrize(
    "text",
    [
        "你好，世界！真的吗？",
        "错误：共有 1,000 个文件；时间是 12:30。",
        "调用 open(name, mode) 或 close()，然后退出。",
        "细菌（耐药的 (MRSA) 菌株）很多……",
        "打开 https://example.org/?a=1,2 和 {name:>3}。",
        "参见 :class:`dict` 与 std::vector 的 .txt 文件",
        "Hello, world (again)!",
        "正在加载...",
    ],
)
def test_what_a_tokenizer_normalised_comes_back(text):
    assert typeset(unicodedata.normalize("NFKC", text), MARKS) == text


def test_spaces_go_and_full_stops_widen():
    assert typeset("请 打开 文件 , 谢谢. 使用 Firefox.", MARKS) == "请打开文件，谢谢。使用 Firefox。"
    assert typeset("ファイル を 開きますか?", morphology_of("ja").full_width_marks) == "ファイルを開きますか？"


def test_a_term_keeps_its_marks_and_spaces():
    assert typeset("设置 位 掩码,和键,值", MARKS, ["位 掩码", "键,值"]) == "设置位 掩码，和键,值"


@given(st.text("文件 a1,.:!()，"))
def test_only_spaces_and_the_width_of_marks_change(text):
    def bare(text):
        return unicodedata.normalize("NFKC", text).replace("。", ".").replace(" ", "")

    assert bare(typeset(text, MARKS)) == bare(text)
