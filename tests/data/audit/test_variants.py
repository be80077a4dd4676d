"""Each branch of a message is judged, once, in whatever shape the translator has given it."""

import random

import pytest

from samples import EN_DE, write
from scripted import translator
from termloom import InputError, check_corpus, fix_corpus
from termloom_data.text.icu import MAX_MESSAGE, MAX_NESTING
from termloom_data.text.variants import aligned_variants

PLURAL = "{n, plural, one {# page} other {# pages}}"


def findings(folder, source, target, tgt="de"):
    files = write(folder / "a.en", source), write(folder / f"a.{tgt}", target)
    return [finding.message for finding in check_corpus(files, src="en", tgt=tgt).findings]


def message(draw, depth, names):
    parts = ["word {leaf}"]
    for _ in range(draw.randint(0, 3) if depth else 0):
        kind, selectors = draw.choice([("plural", ["=0", "one", "other"]), ("select", ["a", "b", "other"])])
        branches = " ".join(f"{selector} {{{message(draw, depth - 1, names)}}}" for selector in selectors)
        parts.insert(draw.randint(0, len(parts)), f"{{c{next(names)}, {kind}, {branches}}}")
    return " ".join(parts)


@pytest.mark.parametrize("seed", range(25))
def test_a_placeholder_that_any_one_branch_has_lost_is_found(tmp_path, seed):
    draw = random.Random(seed)
    pieces = message(draw, 3, iter(range(10**6))).split("{leaf}")
    source = "".join(f"{piece}{{p{number}}}" for number, piece in enumerate(pieces[:-1])) + pieces[-1]
    lost = f"{{p{draw.randrange(len(pieces) - 1)}}}"
    assert findings(tmp_path, source, source) == []
    assert findings(tmp_path, source, source.replace(lost, "")) == [f'"{lost}" is missing or changed']


@pytest.mark.parametrize("count", [20, 200, 2000])
def test_the_sentences_to_judge_grow_in_step_with_the_message(count):
    text = " ".join(PLURAL.replace("{n,", f"{{n{number},") for number in range(count))
    variants, faults = aligned_variants(text, text, EN_DE)
    shown = {piece for variant in variants for piece in variant.pieces if piece.count_of}
    assert (faults, len(shown)) == ([], 2 * count)
    assert sum(len(variant.target) for variant in variants) < 10 * len(text)


@pytest.mark.parametrize(
    ("source", "target", "expected"),
    [
        (f"In {{place}}: {PLURAL}", "{n, plural, one {{place}: eine Seite} other {{place}: {n} Seiten}}", []),
        (PLURAL, "{n, plural, one {# Seite} other {Seiten}}", ['the branch "other" of "n" lacks the count']),
        ("{n} " + PLURAL.replace("# ", ""), "{n, plural, one {# Seite} other {{n, number} Seiten}}", []),
        (
            f"{{g, select, a {{{{x}}}} other {{y}}}} {PLURAL}",
            "{n, plural, one {{g, select, a {{x}} other {y}} #} other {{g, select, a {x} other {y}} #}}",
            ['"{x}" is missing or changed'],
        ),
        ("{n} pages", "{n, plural, one {Eine Seite} other {# Seiten}}", []),
        (PLURAL, "Seiten", ['the plural of "n" is missing']),
    ],
)
def test_a_translation_may_have_another_shape(tmp_path, source, target, expected):
    assert findings(tmp_path, source, target) == expected


def test_fix_repairs_a_frame_only_if_all_branches_agree(tmp_path):
    source = "Open the {n, plural, one {page} other {pages}} on this page"
    drafts = [
        "Öffne {n, plural, one {das Blatt} other {die Blätter}} auf dieser Seite",
        "Öffne die {n, plural, one {Seite} other {Seiten}} auf diesem Blatt",
    ]
    files = write(tmp_path / "a.en", f"{source}\n{source}"), write(tmp_path / "a.de", "\n".join(drafts))
    glossary = write(tmp_path / "t.tsv", "source\ttarget\tstatus\npage\tBlatt\t\npage\tSeite\tforbidden\n")
    fixed, left = (pair.repair for pair in fix_corpus(files, glossary, src="en", tgt="de").pairs)
    assert fixed.translation == drafts[0].replace("dieser Seite", "diesem Blatt")
    assert (left.translation, {fault.reason for fault in left.left}) == (drafts[1], {"form"})


@pytest.mark.parametrize(
    "text", ["a " * (MAX_MESSAGE // 2 + 1), "{n, plural, other {" * (MAX_NESTING + 1)], ids=["size", "nesting"]
)
def test_a_text_past_a_limit_is_refused_with_its_place(monkeypatch, tmp_path, text):
    with pytest.raises(InputError, match=r"a\.de, line 2: .* the limit"):
        findings(tmp_path, f"a\n{text}", "b\nc")
    source = write(tmp_path / "a.properties", f"a=b\nc={text}\n")
    with pytest.raises(InputError, match=r"a\.properties, line 2: .* the limit"):
        translator(monkeypatch, pytest.fail).translate_files(source, tmp_path / "de.properties")


def test_plurals_inside_plurals_are_translated_to_any_allowed_depth(monkeypatch, tmp_path):
    source = "go"
    for level in range(6):
        source = f"{{n{level}, plural, other {{{source}}}}}"
    (result,) = translator(monkeypatch).explain([source])
    assert (result.translation.count("gö"), result.unmet) == (2**6, ())
    with pytest.raises(InputError, match="branches, which is the limit"):
        translator(monkeypatch, tgt="ar").explain([source])
