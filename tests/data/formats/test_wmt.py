"""The test sets of WMT21, WMT23 and WMT25."""

import html

import pytest
from hypothesis import given
from hypothesis import strategies as st

from termloom_data.errors import InputError
from termloom_data.formats.corpora.wmt import read_side, read_test_set
from termloom_data.glossary.term import Term
from termloom_data.text.languages import Languages
from termloom_data.text.normalisation import tidy

LANGUAGES = Languages.of("en", "de")
KEY = '<term id="1" src="key" tgt="Taste|Schlüssel"> Tasten </term>'


def written(folder, **texts):
    paths = [folder / name.replace("_", ".") for name in texts]
    for path, text in zip(paths, texts.values(), strict=True):
        path.write_text(text, encoding="utf-8")
    return paths


def sgml(*segments):
    return (
        '<refset>\n<doc docid="a">\n'
        + "".join(f'<seg id="{n}"> {text} </seg>\n' for n, text in segments)
        + "</doc>\n"
    )


def test_wmt21_pairs_segments_by_their_ids(tmp_path):
    files = written(
        tmp_path,
        a_sgm=sgml((7, "the keys"), (9, "< 5 & more")),
        b_sgm=sgml((9, "< 5 &amp; mehr"), (7, f"die {KEY}")),
    )
    assert read_test_set(files, LANGUAGES) == (
        ["the keys", "< 5 & more"],
        ["die Tasten", "< 5 & mehr"],
        {1: [[], []], 2: [[Term("key", "Taste", ("Schlüssel", "Tasten"))], []]},
    )


def test_wmt23_and_wmt25_give_the_same_set(tmp_path):
    lines = {"a_en": "the key\n", "a_de": "die Taste\n", "proper": '[{"en": "key", "de": "Taste"}]\n'}
    old = written(tmp_path, **lines, random='[{"en": "the", "de": "die"}]\n')
    line = (
        '{"en": "the key", "de": "die Taste", "proper": {"key": "Taste"}, "random": {"the": "die"}, "noterm": {}}'
    )
    test = read_test_set(written(tmp_path, a_jsonl=f"{line}\n\n"), LANGUAGES)
    assert test == read_test_set(old, LANGUAGES)
    assert test.terms == {1: [[]], 2: [[Term("key", "Taste")]], 3: [[Term("the", "die")]]}
    with pytest.raises(InputError, match='line 2: it has no "proper"'):
        read_test_set(written(tmp_path, a_jsonl=f'{line}\n{{"en": "a", "de": "b"}}'), LANGUAGES)


@given(st.lists(st.text(st.sampled_from('ab <>&;"/#1é中')), min_size=1, max_size=4))
def test_escaped_text_survives_sgml(tmp_path_factory, texts):
    (path,) = written(tmp_path_factory.getbasetemp(), escaped_sgm=sgml(*enumerate(map(html.escape, texts))))
    assert read_side(path, "en", path) == list(map(tidy, texts))


@pytest.mark.parametrize(
    ("reference", "message"),
    [
        (sgml((1, "a")), r"b\.sgm: segment 2 of document 'a' is missing"),
        (sgml((1, "a"), (1, "b")), "line 4: document 'a' has segment 1 twice"),
        (sgml((1, "a"), (2, '<term src="a" tgt="b"> b')), "line 4: a tag is not closed"),
        (sgml((1, "a"), (2, "b\nc")), "line 4: a segment is broken"),
        (sgml((1, "a"), (2, '<term tgt="b"> b </term>')), "line 4: a term lacks a side"),
        ("plain\nlines\n", "it has no <seg> elements"),
    ],
)
def test_broken_sgml_is_refused(tmp_path, reference, message):
    with pytest.raises(InputError, match=message):
        read_test_set(written(tmp_path, a_sgm=sgml((1, "a"), (2, "b")), b_sgm=reference), LANGUAGES)
