"""The termbase, the review file, and what a rebuild tells of the glossary."""

import pytest

from termloom_data.errors import InputError
from termloom_data.formats.tables.findings import read_findings, write_findings
from termloom_data.formats.termbases.review import read_review
from termloom_data.formats.writer import write_glossary
from termloom_data.glossary.changes import TermChange, changes, inconsistencies
from termloom_data.glossary.entries import Sense
from termloom_data.glossary.verdicts import Verdicts
from termloom_data.text.languages import Languages

EN_DE = Languages.of("en", "de")
MINED = [
    Sense("page", "Seite", "mined", count=40),
    Sense("page", "Blatt", "mined", count=2),
    Sense("key", "Taste", "mined", count=3),
    Sense("key", "Schlüssel", "mined", count=2),
]


def judged(tmp_path, review, termbase=()):
    (tmp_path / "review.tsv").write_text(review)
    senses = Verdicts(termbase, read_review(tmp_path / "review.tsv", EN_DE), EN_DE).apply(MINED)
    return [(s.target, s.status, s.count) for s in senses if s.source.lower().startswith("key")]


@pytest.mark.parametrize(
    ("review", "senses"),
    [
        ("key\tSchlüssel\n", [("Schlüssel", "approved", 2), ("Taste", "mined", 3)]),
        ("Keys\tTasten\tRejected\n", [("Schlüssel", "mined", 2)]),
        ("key\t\trejected\n", []),
        ("key\tTaste\tcorrected\tKnopf\n", [("Knopf", "approved", 0), ("Schlüssel", "mined", 2)]),
        ("key\tTasten\t\tTaste\n", [("Taste", "approved", 3), ("Schlüssel", "mined", 2)]),
        ("key\tTaste\tapproved\nkey\tTaste\trejected\n", [("Schlüssel", "mined", 2)]),
        ("status\ten\tde\nmined\tkey\tSchlüssel\n", [("Taste", "mined", 3), ("Schlüssel", "mined", 2)]),
    ],
)
def test_verdicts(tmp_path, review, senses):
    assert judged(tmp_path, review) == senses


def test_the_termbase_wins_over_the_review_and_the_counts(tmp_path, caplog):
    found = judged(tmp_path, "key\tSchlüssel\trejected\nkey\tKnopf\n", [Sense("Key", "Schlüssel")])
    assert found == [("Schlüssel", "approved", 2), ("Knopf", "approved", 0), ("Taste", "mined", 3)]
    assert "the termbase wins" in caplog.text


def test_every_termbase_entry_stays_as_it_is_written():
    termbase = [Sense("key", "Taste"), Sense("keys", "Tasten"), Sense("Key", "Tonart")]
    found = [(s.source, s.target) for s in Verdicts(termbase, [], EN_DE).apply(MINED) if s.status == "approved"]
    assert sorted(found) == sorted((s.source, s.target) for s in termbase)


def test_rows_pasted_from_the_glossary_are_verdicts(tmp_path):
    write_glossary(tmp_path / "glossary.tsv", MINED)
    row = (tmp_path / "glossary.tsv").read_text().splitlines()[3].replace("mined", "rejected")
    assert judged(tmp_path, f"source\ttarget\tstatus\tcorrection\n{row}\n") == [("Schlüssel", "mined", 2)]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("key\tTaste\tmaybe", "'maybe' is unknown"),
        ("key\x00\tTaste", "is not text"),
        ("key", "a translation is needed"),
        ("\tTaste", "source term is missing"),
        ("key\tTaste\tcorrected", "the correction is missing"),
    ],
)
def test_a_bad_verdict_names_its_line(tmp_path, line, message):
    with pytest.raises(InputError, match=f"review.tsv, line 2: .*{message}"):
        judged(tmp_path, f"page\tSeite\n{line}\n")


def test_changes_leave_counts_aside():
    after = [Sense("page", "Seite", "mined", count=90), MINED[3], MINED[2], Sense("=sum", "Summe")]
    assert changes(MINED, MINED) == []
    assert changes([*MINED, Sense("map", "Karte")], after) == [
        ("translation", "key", "Taste | Schlüssel", "Schlüssel | Taste"),
        ("senses", "page", "Seite | Blatt", "Seite"),
        ("added", "=sum", "", "Summe"),
        ("removed", "map", "Karte", ""),
    ]


def test_findings_stay_text_in_a_spreadsheet(tmp_path):
    write_findings(tmp_path / "changes.tsv", TermChange._fields, [TermChange("added", "=sum", "", "@Summe")])
    assert "\t'=sum\t" in (tmp_path / "changes.tsv").read_text()
    assert [(row["source"], row["after"]) for row in read_findings(tmp_path / "changes.tsv")] == [
        ("=sum", "@Summe")
    ]


def test_a_rare_sense_is_a_rival_only_to_an_approved_one():
    assert [(r.target, r.percent) for r in inconsistencies(MINED)] == [("Taste", 60), ("Schlüssel", 40)]
    approved = Verdicts([Sense("page", "Seite")], [], EN_DE).apply(MINED)
    assert [row.target for row in inconsistencies(approved)] == ["Seite", "Blatt", "Taste", "Schlüssel"]
