"""simplemma's dictionaries, as databases in the user's cache. Its own files take seconds to load."""

import sqlite3
from contextlib import closing
from functools import cache, cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any

from termloom_data.derived import derived_folder

_CODES = {"no": "nb", "bs": "hbs", "hr": "hbs", "sr": "hbs"}
_FILE = "lemmas.db"


class LemmaDictionary:
    """The lemma of each word of one language, by simplemma's code for it. It is opened when it is first asked."""

    def __init__(self, code: str) -> None:
        from simplemma import Lemmatizer
        from simplemma.strategies import DefaultStrategy, DictionaryLookupStrategy

        self._code, self._lookup = code, DictionaryLookupStrategy(self)
        self._lemmatizer = Lemmatizer(lemmatization_strategy=DefaultStrategy(dictionary_factory=self))

    def guessed(self, word: str) -> str:
        """Return a word's lemma, by rules if the dictionary lacks it."""
        return self._lemmatizer.lemmatize(word, self._code)

    def known(self, word: str) -> str | None:
        """Return the lemma of a word that the dictionary has, in this case or another."""
        return self._lookup.get_lemma(word, self._code)

    def starting_with(self, start: str) -> list[str]:
        rows = self._words.execute("select form from words where form between ? and ?", [start, f"{start}\uffff"])
        return [form for (form,) in rows]

    def _build(self, folder: Path) -> None:
        from simplemma.strategies import DefaultDictionaryFactory

        with closing(sqlite3.connect(folder / _FILE)) as words, words:
            words.execute("create table words (form primary key, lemma) without rowid")
            entries = DefaultDictionaryFactory().get_dictionary(self._code).items()
            words.executemany("insert into words values (?, ?)", entries)

    @cached_property
    def _words(self) -> sqlite3.Connection:
        path = derived_folder(f"lemmas-{self._code}", version("simplemma"), self._build) / _FILE
        return sqlite3.connect(f"{path.absolute().as_uri()}?immutable=1", uri=True, check_same_thread=False)

    def get_dictionary(self, lang: str) -> Any:
        """Serve as simplemma's factory of dictionaries. It only ever calls a dictionary's `get`."""
        return self

    def get(self, form: str) -> str | None:
        rows = self._words.execute("select lemma from words where form = ?", [form]).fetchall()
        return rows[0][0] if rows else None


@cache
def lemma_dictionary(language: str) -> LemmaDictionary | None:
    """Return a language's dictionary, or None if simplemma has none."""
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    code = _CODES.get(language, language)
    return LemmaDictionary(code) if code in SUPPORTED_LANGUAGES else None
