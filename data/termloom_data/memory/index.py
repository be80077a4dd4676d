"""A memory on disk: its entries in SQLite, beside the postings that find fuzzy matches."""

import hashlib
import math
import sqlite3
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from termloom_data.errors import InputError, check_format
from termloom_data.formats.segment import NO_DETAILS, Details
from termloom_data.memory.adapting import adapt, skeleton
from termloom_data.memory.choosing import Entry, choose_entry
from termloom_data.memory.postings import Postings, write_postings
from termloom_data.memory.tokens import Comparable, comparable, plain_words, tokenise, written_words
from termloom_data.morphology import morphology_of
from termloom_data.progress import give_way
from termloom_data.text.style import Style

MEMORY_FORMAT = 3
"""Version 1 has no table `in_context`, and versions 1 and 2 have no column `origin`."""
ENTRIES, POSTINGS = "entries.sqlite", "postings.bin"
_CANDIDATES = 48
_MOST_TRIED = 32
"""How many entries with a sentence's skeleton are tried, the newest and commonest first."""
_COMPLEMENTS = 16
_RARE_SHARE, _RARE_ANYWAY = 0.02, 5
"""A word is rare if at most this share of the entries has it, or this many. A model has learned the others."""
_SCORE_WORTH, _WORD_COST = 6.0, 0.1
_STYLE_SAMPLE, _LONG_SENTENCE = 5000, 60
LEAST_SCORE = 0.25
"""A less similar entry is no match."""
_FILL = """
    CREATE TEMP TABLE ranked AS SELECT *,
        row_number() OVER (
            PARTITION BY source ORDER BY doubt != '', source = target, newest DESC, uses DESC, last DESC
        ) AS rank,
        count(*) OVER (PARTITION BY source) AS rivals
    FROM (
        SELECT *, max(max(date)) OVER pair AS newest, sum(count(*)) OVER pair AS uses, max(rowid) AS last
        FROM pairs GROUP BY source, target, key, context, form, doubt WINDOW pair AS (PARTITION BY source, target)
    );
    INSERT INTO entries (source_hash, skeleton_hash, words, source, target, origin)
    SELECT source_hash, skeleton_hash, words, source, target, origin FROM ranked
    WHERE rank = 1 AND doubt = '' ORDER BY newest DESC, uses DESC, last DESC;
    CREATE TABLE in_context AS SELECT source_hash, source, target, key, context, form, doubt FROM ranked
    WHERE {with_keys} OR rivals > 1 OR context != '' OR form != '' OR doubt != '' ORDER BY source_hash, rank;
"""
"""Fills `entries` with each source's newest translation, or else its commonest, or else its last, numbered so.
`in_context` gets all translations of each source for which that one may not do. A doubted pair is only there."""


@dataclass(frozen=True)
class Match:
    """An entry of the memory, with its source's similarity to a sentence, from 0 to 1."""

    source: str
    target: str
    score: float


class Hit(NamedTuple):
    """A match that can be reused, with its translation adapted to the sentence."""

    match: Match
    translation: str
    doubt: str
    """Why a person should look at it, if one should."""


class _Scored(NamedTuple):
    score: float
    words: Sequence[str]
    source: str
    target: str


Skip = Callable[[str], bool]


def _hash(text: str) -> int:
    return int.from_bytes(hashlib.blake2b(text.encode(errors="replace"), digest_size=8).digest(), signed=True)


def _rows(entries: Iterable[Entry]) -> Iterator[tuple[object, ...]]:
    for source, *others in entries:
        source = unicodedata.normalize("NFC", source)
        tokens = tokenise(source)
        yield _hash(source), _hash(skeleton(tokens)), " ".join(plain_words(tokens)), source, *others


def write_memory(folder: Path, entries: Iterable[Entry], with_keys: bool = False) -> None:
    """Write a memory into a folder. It is sorted on disk, so any number of entries fits.

    A source with one translation keeps its key only `with_keys`.
    """
    folder.mkdir(parents=True, exist_ok=True)
    columns = "source_hash INTEGER, skeleton_hash INTEGER, words TEXT, source TEXT, target TEXT"
    with closing(sqlite3.connect(folder / ENTRIES)) as database:
        database.executescript(f"""
            PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA user_version = {MEMORY_FORMAT};
            CREATE TEMP TABLE pairs (
                {columns}, key TEXT, context TEXT, form TEXT, doubt TEXT, date INTEGER, origin TEXT
            );
            CREATE TABLE entries (id INTEGER PRIMARY KEY, {columns}, origin TEXT);
        """)
        database.executemany("INSERT INTO pairs VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", _rows(entries))
        database.executescript(f"""
            {_FILL.format(with_keys=with_keys)}
            CREATE INDEX in_context_by_source ON in_context (source_hash);
            CREATE INDEX by_source ON entries (source_hash);
            CREATE INDEX by_skeleton ON entries (skeleton_hash);
        """)
        numbered = database.execute("SELECT id, words FROM entries")
        write_postings(folder / POSTINGS, ((number, words.split()) for number, words in numbered))


class Memory:
    """A memory that `write_memory` wrote. Only what a lookup needs is read from disk."""

    def __init__(self, folder: Path, target_language: str) -> None:
        self._folder, self._language = folder, target_language
        try:
            address = f"{(folder / ENTRIES).resolve().as_uri()}?mode=ro&immutable=1"
            self._database = sqlite3.connect(address, uri=True, check_same_thread=False)
            self._postings = Postings(folder / POSTINGS)
        except (sqlite3.Error, OSError, ValueError) as error:
            raise self._damaged(error) from None
        self._version: int = self._query("PRAGMA user_version")[0][0]
        check_format(self._version, MEMORY_FORMAT, folder / ENTRIES)
        self._size: int = self._query("SELECT max(id) FROM entries")[0][0] or 0

    def __del__(self) -> None:
        if database := getattr(self, "_database", None):
            database.close()

    def _damaged(self, cause: Exception) -> InputError:
        return InputError(f"{self._folder}: the memory is damaged ({cause}). Remove it, and build it again.")

    def _query(self, statement: str, values: Sequence[object] = ()) -> list[Any]:
        try:
            return self._database.execute(statement, values).fetchall()
        except sqlite3.Error as error:
            raise self._damaged(error) from None

    def translations(self, source: str) -> list[Entry]:
        """Return the entries that have just this source, the newest first."""
        where, hashed = "WHERE source_hash = ? ORDER BY rowid", [_hash(source)]
        rows = (
            self._query(f"SELECT source, target, key, context, form, doubt FROM in_context {where}", hashed)
            if self._version > 1
            else []
        )
        rows = rows or self._query(f"SELECT source, target FROM entries {where}", hashed)
        return [Entry(*row) for row in rows if row[0] == source]

    def reuse(self, sentence: str, details: Details = NO_DETAILS) -> Hit | None:
        """Return the sentence's exact match, or one that can be adapted to it."""
        give_way()
        forms = list(details.form.sources.values()) if details.form else []
        sources = dict.fromkeys([sentence, *forms] if sentence in forms else [sentence])
        if entry := choose_entry(
            [entry for text in sources for entry in self.translations(text)], sentence, details
        ):
            return Hit(Match(entry.source, entry.target, 1.0), entry.target, entry.doubt)
        tokens = tokenise(sentence)
        wanted, words = skeleton(tokens), Comparable(plain_words(tokens), written_words(sentence))
        rows = self._query(
            "SELECT source FROM entries WHERE skeleton_hash = ? ORDER BY id LIMIT ?", [_hash(wanted), _MOST_TRIED]
        )
        scores = {source: words.similarity(comparable(source)) for (source,) in rows}
        for source in sorted(scores, key=lambda source: -scores[source]):
            same = skeleton(tokenise(source)) == wanted  # Two skeletons may have one hash.
            entry = choose_entry(self.translations(source), source, details) if same else None
            if entry and (translation := adapt(sentence, source, entry.target, self._language)):
                return Hit(Match(source, entry.target, scores[source]), translation, entry.doubt)
        return None

    def _rows(self, numbers: Sequence[int]) -> list[tuple[list[str], str, str]]:
        """Return the plain words, the source and the target of each entry."""
        marks = ",".join("?" * len(numbers))
        rows = self._query(f"SELECT words, source, target FROM entries WHERE id IN ({marks}) ORDER BY id", numbers)
        return [(plain.split(), source, target) for plain, source, target in rows]

    def pairs(self, most: int) -> list[tuple[str, str]]:
        """Return the sources and the targets of up to so many entries, spread evenly over the memory."""
        step = max(-(-self._size // most), 1)
        return self._query("SELECT source, target FROM entries WHERE id % ? = 0 ORDER BY id", [step])

    def with_word(self, word: str, most: int) -> list[Match]:
        """Return up to so many entries whose source has this word, in any case."""
        numbers = self._postings.with_words([word.casefold()], _LONG_SENTENCE, most)
        return [
            Match(source, target, 0.0) for plain, source, target in self._rows(numbers) if word.casefold() in plain
        ]

    def with_term(self, term: str, language: str, most: int) -> list[tuple[str, str, str]]:
        """Return the source, target and origin of up to so many entries that may have a form of the term."""
        forms = morphology_of(language).phrase_forms(term)
        words = list({word for form in forms for word in plain_words(tokenise(form))})
        numbers = self._postings.with_words(words, _LONG_SENTENCE, most)
        origin, marks = "origin" if self._version > 2 else "''", ",".join("?" * len(numbers))
        return self._query(
            f"SELECT source, target, {origin} FROM entries WHERE id IN ({marks}) ORDER BY id", numbers
        )

    @cached_property
    def style(self) -> Style:
        return Style.learn((target for _, target in self.pairs(_STYLE_SAMPLE)), self._language)

    def _most_similar(self, words: Comparable, skip: Skip | None) -> _Scored | None:
        rows = self._rows(self._postings.candidates(words.plain, _CANDIDATES))
        bounds = [words.highest_similarity(plain) for plain, *_ in rows]
        best = None
        for bound, (plain, source, target) in sorted(zip(bounds, rows, strict=True), key=lambda pair: -pair[0]):
            if best and bound <= best.score:
                break
            score = words.similarity(Comparable(plain, written_words(source)))
            if (not best or score > best.score) and not (skip and skip(source)):
                best = _Scored(score, plain, source, target)
        return best

    def _complement(self, words: Comparable, covered: set[str], skip: Skip | None) -> _Scored | None:
        """Return the entry that best shows the sentence's words that aren't `covered`. Rare words count most."""
        lacking = sorted(set(words.plain) - covered)
        rarity = {
            word: math.log(self._size / frequency)
            for word, frequency in zip(lacking, self._postings.frequencies(lacking), strict=True)
            if 0 < frequency <= max(_RARE_SHARE * self._size, _RARE_ANYWAY)
        }
        numbers = self._postings.with_words(list(rarity), len(words.plain), _COMPLEMENTS) if rarity else []

        def worth(entry: _Scored) -> float:
            shown = sum(rarity.get(word, 0) for word in sorted(set(entry.words)))
            return shown + _SCORE_WORTH * entry.score - _WORD_COST * len(entry.words)

        found = (
            _Scored(words.similarity(Comparable(plain, written_words(source))), plain, source, target)
            for plain, source, target in self._rows(numbers)
            if rarity.keys() & plain and not (skip and skip(source))
        )
        return max(found, key=worth, default=None)

    def search(self, sentence: str, count: int = 1, skip: Skip | None = None) -> list[Match]:
        """Return up to `count` fuzzy matches. `skip` says of an entry's source that it is to be passed over.

        The first is the most similar. Each further one is chosen for the rare words that those before it lack.
        """
        give_way()
        words = comparable(sentence)
        best = self._most_similar(words, skip)
        chosen = [best] if best and best.score >= LEAST_SCORE else []
        for _ in range(count - 1):
            if not (entry := self._complement(words, {word for entry in chosen for word in entry.words}, skip)):
                break
            chosen.append(entry)
        return [Match(entry.source, entry.target, entry.score) for entry in chosen]
