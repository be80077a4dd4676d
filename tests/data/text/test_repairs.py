import pytest
from hypothesis import given
from hypothesis import strategies as st

from tables import table
from termloom_data.text.normalisation import tidy
from termloom_data.text.repairs import REPAIRS, repair


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Datei öffnen, größer", "cp1252"),
        ("It’s “here", "cp1252"),
        ("Åland voilà", "latin-1"),
        ("打开文件", "latin-1"),
        ("Přihlášení uživatele", "latin-1"),
        ("Открыть файл", "cp1251"),
    ],
)
def test_mojibake(text, encoding):
    assert repair(text.encode().decode(encoding)) == (text, ["mojibake"])


@pytest.mark.parametrize(
    ("text", "repaired", "made"),
    [
        ("R&amp;amp;D &#8364; &uuml;ber &#x41;", "R&D € über A", ["html_entities"]),
        ("<b>a &lt; b &amp; &auml;</b>", "<b>a &lt; b &amp; ä</b>", ["html_entities"]),
        ("\ufeffbe\x07ll\x00\x1b[32m", "bell", ["control_characters"]),
        ("it\x92s", "it’s", ["mojibake"]),
    ],
)
def test_entities_and_controls(text, repaired, made):
    assert repair(text) == (repaired, made)


@pytest.mark.parametrize(
    "text",
    [
        "SÃO PAULO",
        "Maß“ und é…",
        "&brandShortName; AT&T a?b=1&copy=2",
        "می\u200cخواهم \u200f",
        "a\tb\x85c",
        "&#0;",
    ],
)
def test_sound_text_is_left_alone(text):
    assert repair(text) == (text, [])


PIECES = [*"aÃ¶é中 \t\r\n\x00\x1f\x1c\x85\x92\xa0\u0308\u2028\u3000\ufeff&;<>", "&amp;", "&#10;", "â€™"]


@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=6).map("".join), min_size=1, max_size=8))
def test_a_table_is_what_repairing_and_tidying_each_text_gives(texts):
    pairs = table([(text, "gut") for text in texts])
    assert pairs["source"].to_list() == [tidy(repair(text)[0]) for text in texts]
    for name in REPAIRS:
        assert pairs[name].to_list() == [name in repair(text)[1] for text in texts]
