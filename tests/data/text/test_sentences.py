"""Protected parts, and the sentences of a line."""

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from termloom_data.morphology import morphology_of
from termloom_data.text.damage import placeholder_damage
from termloom_data.text.placeholders import protected_parts, protected_spans
from termloom_data.text.sentences import sentence_spans

PARTS = [
    "%s", "%(name)s", "%1$S", "%.2f", "%@", "%%", "%USER%", "{count}", "{ $x }", "{{ name }}", "${HOME}",
    "$PATH", "{}", "<input disabled>",
    "{n, number, percent}", "<b>", "</b>", "<br/>", '<a title="a > b. C">', "<0>", "&amp;",
    "https://example.org/Übersicht_(a)?b=1&c", "www.example.org", "a.b@example.org", "`ls -l`",
    r"C:\Users\me", r"\n",
]  # fmt: skip


@pytest.mark.parametrize("part", PARTS)
def test_a_part_is_found_whole_and_alone(part):
    assert protected_parts(f"Take ({part}), or {part}.") == [part, part]
    assert protected_parts(f"打开{part}。") == [part]


@pytest.mark.parametrize(
    "text", ["100% sure", "a < b > c", "50%ige", "costs $25 or $1.50", "R&D; more", "<file name>", "a { b"]
)
def test_plain_text_is_no_part(text):
    assert protected_parts(text) == []


def test_damage():
    assert placeholder_damage("%(a)s {b}", "{b} %(a)s") == ([], [], [])
    assert placeholder_damage("%(a)s {b}", "%(A)s {b} {b}") == (["%(a)s"], ["%(A)s", "{b}"], [])
    assert placeholder_damage("%s %d", "%d %s") == ([], [], ["%s", "%d"])
    assert placeholder_damage("<b>a</b> <i>b</i>", "<i>b</i> <b>a</b>") == ([], [], [])
    assert placeholder_damage("<b>a</b>", "</b>a<b>") == ([], [], ["<b>", "</b>"])


@pytest.mark.parametrize(
    ("language", "line", "expected"),
    [
        ("en", '  It works. "Does it?" Yes!\tNo ', ["It works.", '"Does it?"', "Yes!", "No"]),
        (
            "en",
            "Ask Dr. Lee, e.g. Monday, on v1.2 or p. 4. Go.",
            ["Ask Dr. Lee, e.g. Monday, on v1.2 or p. 4.", "Go."],
        ),
        ("de", "Am 3. Mai z. B. Regen. Dann Sonne.", ["Am 3. Mai z. B. Regen.", "Dann Sonne."]),
        ("en", "Open the file. npm takes approx. one day.", ["Open the file.", "npm takes approx. one day."]),
        ("de", "Alles inkl. der Datei.", ["Alles inkl. der Datei."]),
        ("en", "Ask %S. Then go.", ["Ask %S.", "Then go."]),
        ("zh", "你好。再见！", ["你好。", "再见！"]),
        ("en", "<p>One. Two</p><p><b>Three</b> four</p>", ["One.", "Two", "<b>Three</b> four"]),
        ("en", r"- Done 🎉\nNext", ["Done", "Next"]),
        ("en", " ", []),
    ],
)
def test_sentences(language, line, expected):
    assert [
        line[start:end] for start, end in sentence_spans(line, morphology_of(language), [], lambda span: True)
    ] == expected


@given(
    st.lists(
        st.sampled_from(["Word", "more", "文件", " ", " ", ". ", ", ", "\t", "🎉", "St. Anna", *PARTS]),
        max_size=30,
    )
)
@example(["https://example.org/a", "🎉"])
def test_no_word_is_lost_and_nothing_whole_is_cut(pieces):
    line = "".join(pieces)
    terms = [(at, at + 8) for at in range(len(line)) if line.startswith("St. Anna", at)]
    found = sentence_spans(line, morphology_of("en"), terms, lambda span: span[1] - span[0] <= 12)
    whole, borders = [*protected_spans(line), *terms], [at for span in found for at in span]
    assert borders == sorted(borders)
    assert not [at for at in borders for start, end in whole if start < at < end]
    covered = {at for span in (*found, *whole) for at in range(*span)}
    assert not [character for at, character in enumerate(line) if character.isalpha() and at not in covered]
    assert all(end - start <= 12 or any(a < end and start < b for a, b in whole) for start, end in found)
