"""The grammar of what isn't prose, and the comparison of numbers."""

from itertools import pairwise

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from termloom_data.audit.segments import accelerator_of
from termloom_data.filters.prose import prose
from termloom_data.formats.segment import NO_DETAILS
from termloom_data.text.languages import Languages
from termloom_data.text.numbers import localised, number_damage
from termloom_data.text.placeholders import prose_of, protected_parts, protected_spans
from termloom_data.text.plurals import plural_counts

PIECES = [
    *"{}<>%$&*_[]()`'\\#;/ ",
    "s",
    "%s",
    "%1$d",
    "{ $n }",
    "1",
    "word",
    "{n, plural, ",
    "one {",
    "other {",
    "http://a.b",
    "&lt;",
    "é",
]


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("%s of %2$d, %-5.2f, %(name)s, %lu and %@", ["%s", "%2$d", "%-5.2f", "%(name)s", "%lu", "%@"]),
        ("Qt has %1, %L2 and %n", ["%1", "%L2", "%n"]),
        ("{0:N2}, {name!r}, {{name}} and { $count }", ["{0:N2}", "{name!r}", "{{name}}", "{ $count }"]),
        ("%{count}, %<n>d, $HOME and ${path}", ["%{count}", "%<n>d", "$HOME", "${path}"]),
        ('<a title="a > b">here</a><br/>', ['<a title="a > b">', "</a>", "<br/>"]),
        ("&lt;b&gt;bold&lt;/b&gt; &amp; more", ["&lt;b&gt;", "&lt;/b&gt;", "&amp;"]),
        ("**Bold**, `code` and [a link](https://example.org/a_b)", ["**", "**", "`code`", "[", "](https://example.org/a_b)"]),
        ("{n, plural, one {# file} other {# files}}", ["{n, plural, one {", "#", "} other {", "#", "}}"]),
        ("It costs $15.99, or 50% less", []),
        ("die 5%-Grenze, eine 50%ige Chance und 20 % mehr", []),
        ("2 * 3 * 4, snake_case_name and <file name>", []),
    ],
)  # fmt: skip
def test_the_protected_parts(text, parts):
    assert protected_parts(text) == parts


@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=14).map("".join), min_size=1, max_size=4))
def test_parts_never_overlap_and_the_filters_see_the_same_prose(texts):
    for text in texts:
        spans = protected_spans(text)
        assert all(start < end for start, end in spans)
        assert all(first[1] <= second[0] for first, second in pairwise(spans))
    column = pl.DataFrame({"text": texts}).select(prose(pl.col("text")))["text"]
    assert column.to_list() == list(map(prose_of, texts))


@pytest.mark.parametrize(
    ("text", "letter"),
    [("&Open", "O"), ("Add a boo&kmark", "k"), ("E_xit", "x"),
     ("R&D", None), ("file_name", None), ("a &amp; b", None)],
)  # fmt: skip
def test_a_label_s_accelerator(text, letter):
    found = accelerator_of(text, NO_DETAILS, "en")
    assert (found and found.letter) == letter


@pytest.mark.parametrize(
    ("source", "target", "language", "lost", "added"),
    [
        ("1,099 cases", "1 019 cas", "fr", ["1,099"], ["1 019"]),
        ("1,099 cases", "1\u202f099 cas", "fr", [], []),
        ("1,250.5 MB", "1.250,5 MB", "de", [], []),
        ("1.5 MB", "15 MB", "de", ["1.5"], ["15"]),
        ("version 3.11.2", "Version 3.12.2", "de", ["3.11.2"], ["3.12.2"]),
        ("on 2026-03-01", "am 01.03.2026", "de", [], []),
        ("on March 5, 2020", "2020年3月5日", "zh", [], []),
        ("in 2019–20, .08%", "2019–2020, 0,08 %", "de", [], []),
        ("3 files", "drei Dateien", "de", [], []),
        ("at 3 pm", "um 15 Uhr", "de", [], []),
        ("It costs $5.", "Es kostet 5 Dollar.", "de", [], []),
        ("50% done", "%50 bitti", "tr", [], []),
        ("12 files", "١٢ ملفات", "ar", [], []),
        ("774 deaths", "des décès", "fr", ["774"], []),
    ],
)
def test_numbers_keep_their_value_in_either_style(source, target, language, lost, added):
    assert number_damage(source, target, Languages.of("en", language)) == (lost, added)


@given(st.integers(1000, 10**12), st.integers(1, 999), st.sampled_from(["de", "fr", "ru", "zh"]))
def test_a_localised_number_is_the_same_and_any_other_is_not(value, step, language):
    languages = Languages.of("en", language)
    written, other = (localised(f"{number:,}", languages) for number in (value, value + step))
    assert number_damage(f"x {value:,} x", f"x {written} x", languages) == ([], [])
    assert number_damage(f"x {value:,} x", f"x {other} x", languages) == ([f"{value:,}"], [other])


def test_each_language_has_its_plural_categories():
    assert [list(plural_counts(language)) for language in ("de", "ru", "zh")] == [
        ["one", "other"],
        ["one", "few", "many", "other"],
        ["other"],
    ]
