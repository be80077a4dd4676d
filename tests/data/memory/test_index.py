import random
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from samples import CATALOG, EN_DE, write
from termloom_data.errors import InputError
from termloom_data.formats.corpora.reader import read_corpus
from termloom_data.memory import postings
from termloom_data.memory.choosing import Entry
from termloom_data.memory.entries import entries_of
from termloom_data.memory.index import ENTRIES, Match, Memory, write_memory
from termloom_data.memory.tokens import comparable


def memory_of(folder, entries):
    write_memory(
        folder / "memory", (e if isinstance(e, Entry) else Entry(*e[:2], date=sum(e[2:])) for e in entries)
    )
    return Memory(folder / "memory", "de")


def memory_of_files(*files):
    rows = read_corpus(files, EN_DE, detailed=True)
    return memory_of(files[0].parent, (entry for row in rows for entry in entries_of(row)))


def reused(memory, sentence):
    found = memory.reuse(sentence)
    return found and found[1]


def test_the_newest_translation_wins_or_else_the_commonest(tmp_path):
    entries = [("Save", "Sichern", 5), ("Save", "Sichern", 6), ("Save", "Speichern", 9), ("Save", "Ablegen")]
    entries += [("Open", "Öffnen"), ("Open", "Offen"), ("Open", "Öffnen"), ("Open", "Auf")]
    memory = memory_of(tmp_path, entries)
    assert memory.reuse("Save")[:2] == (Match("Save", "Speichern", 1.0), "Speichern")
    assert [reused(memory, text) for text in ("Open", "Open:", "Close")] == ["Öffnen", "Öffnen:", None]


def test_an_exact_match_goes_before_a_newer_one_that_must_be_adapted(tmp_path):
    memory = memory_of(tmp_path, [("Step 2", "Zweiter Schritt", 1), ("Step 3", "Schritt 3", 2)])
    assert [reused(memory, f"Step {number}") for number in (2, 4)] == ["Zweiter Schritt", "Schritt 4"]


def test_a_tmx_gives_its_dates_and_its_codes(tmp_path):
    def unit(source, target, date):
        variants = f'<tuv xml:lang="en"><seg>{source}</seg></tuv><tuv xml:lang="de"><seg>{target}</seg></tuv>'
        return f'<tu changedate="{date}T120000Z">{variants}</tu>'

    bold = '<bpt i="1">&lt;b&gt;</bpt>{}<ept i="1">&lt;/b&gt;</ept>'.format
    units = [unit("Quit", "Beenden", 20240101), unit("Quit", "Ende", 20200101), unit("Quit", "Ende", 20210101)]
    units += [
        unit(f"{bold('Save')} now", f"Jetzt {bold('speichern')}", 20200101),
        unit("R&amp;amp;D", "F&amp;amp;E", 20200101),
    ]
    memory = memory_of_files(write(tmp_path / "a.tmx", f"<tmx><body>{''.join(units)}</body></tmx>"))
    sentences = "Quit", "<b>Save</b> now", "Save now", "R&amp;D"
    assert [reused(memory, text) for text in sentences] == [
        "Beenden",
        "Jetzt <b>speichern</b>",
        "Jetzt speichern",
        "F&amp;E",
    ]


def test_an_xliffs_codes_are_written_as_elements(tmp_path):
    source, target = 'Press <x id="1"/> <g id="2">now</g>', '<g id="2">Jetzt</g> <x id="1"/> drücken'
    unit = f'<trans-unit id="a"><source>{source}</source><target>{target}</target></trans-unit>'
    file = f'<file source-language="en" target-language="de"><body>{unit}</body></file>'
    memory = memory_of_files(write(tmp_path / "a.xlf", f'<xliff version="1.2">{file}</xliff>'))
    assert reused(memory, source) == target


def test_the_newer_catalog_wins_and_no_draft_is_served(tmp_path):
    def dated(text, date):
        return text.replace("Language: de_DE", f"PO-Revision-Date: {date}\\nLanguage: de_DE")

    new = write(tmp_path / "a.po", dated(CATALOG.replace("Öffnen", "Aufmachen"), "2025-03-01 10:00+0100"))
    old = write(tmp_path / "b.po", dated(CATALOG, "YEAR-MO-DA HO:MI+ZONE"))
    memory = memory_of_files(new, old)
    assert [reused(memory, text) for text in ("Open", "Close", "Save", "Quit")] == ["Aufmachen", None, None, None]
    assert memory.search("Close") == []


def test_the_search_finds_what_comparing_with_every_entry_finds(tmp_path, monkeypatch):
    monkeypatch.setattr(postings, "_ENTRIES_AT_ONCE", 300)
    monkeypatch.setattr(postings, "_MOST_POSTINGS", 400)
    draw, words = random.Random(0), [f"w{number}" for number in range(300)]

    def some(count):
        return draw.choices(words, [1 / rank for rank in range(1, 301)], k=count)

    sources = [" ".join(some(draw.randint(3, 14))) for _ in range(1000)]
    memory, compared = memory_of(tmp_path, ((source, "x") for source in sources)), list(map(comparable, sources))
    checked = 0
    for source in sources[:100]:
        sentence = " ".join(some(1)[0] if draw.random() < 0.15 else word for word in source.split())
        if (best := max(map(comparable(sentence).similarity, compared))) >= 0.7:
            assert memory.search(sentence)[0].score == best
            checked += 1
    assert checked > 70


def test_a_further_match_is_chosen_for_the_words_that_the_first_lacks(tmp_path):
    sources = ["could not open the log file", "could not open the key file", "could not find a tablespace"]
    memory = memory_of(tmp_path, ((source, "x") for source in sources))
    found = [match.source for match in memory.search("could not open the tablespace file", 2)]
    assert found[0] in sources[:2]
    assert found[1] == sources[2]
    assert [match.source for match in memory.search(sources[0], skip=sources[0].__eq__)] == [sources[1]]


def test_an_empty_memory_answers_nothing(tmp_path):
    memory = memory_of(tmp_path, [])
    assert (memory.reuse("Open"), memory.search("Open"), memory.search("")) == (None, [], [])


def test_a_damaged_or_newer_memory_is_refused(tmp_path):
    memory_of(tmp_path, [("Open", "Öffnen")])
    with closing(sqlite3.connect(tmp_path / "memory" / ENTRIES)) as database:
        database.execute("PRAGMA user_version = 99")
    with pytest.raises(InputError, match="upgrade"):
        Memory(tmp_path / "memory", "de")
    (tmp_path / "memory" / ENTRIES).write_text("no database" * 100)
    with pytest.raises(InputError, match="memory: the memory is damaged"):
        Memory(tmp_path / "memory", "de")


def test_a_stored_memory_opens():
    memory = Memory(Path(__file__).parents[2] / "stored" / "5" / "memory", "de")
    assert reused(memory, "Delete 7 files.") == "7 Dateien löschen."
    assert memory.search("Open the new file")[0].target == "Die Datei öffnen"
