"""The lists that mode 2 terms are looked up in: the user's glossary, titles and idioms."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import product
from pathlib import Path
from typing import Self

from termloom_data.files import checksum
from termloom_data.formats.io.compression import require_file
from termloom_data.formats.reading import DEFAULT_READING, Reading
from termloom_data.formats.termbases.lists import read_titles, read_words
from termloom_data.formats.termbases.reader import read_glossary
from termloom_data.formats.termbases.review import read_review
from termloom_data.glossary.entries import REFUSED, Sense
from termloom_data.glossary.verdicts import Verdicts
from termloom_data.matching.matcher import TermMatcher
from termloom_data.mining.settings import TermSettings
from termloom_data.morphology import morphology_of
from termloom_data.text.languages import Languages
from termloom_data.text.tokens import Snippet, term_key


class PairList:
    """A list of terms with their translations, which count only where a pair has both."""

    def __init__(self, pairs: Iterable[tuple[str, str]]) -> None:
        self._pairs = {(term_key(source), term_key(target)) for source, target in pairs}
        self._sources = TermMatcher(source for source, _ in self._pairs)
        self._targets = TermMatcher(target for _, target in self._pairs)

    def find(self, source: str, target: str) -> Iterator[tuple[Snippet, Snippet]]:
        terms = list(self._sources.every(source))
        translations = self._targets.every(target) if terms else ()
        return (pair for pair in product(terms, translations) if (pair[0].term, pair[1].term) in self._pairs)


@dataclass(frozen=True)
class LexiconFiles:
    """The lists' files, and their checksums, which stand for them in the cache."""

    glossary: Path | None
    titles: Path | None
    idioms: Path | None
    checksums: tuple[str | None, ...]
    reading: Reading = DEFAULT_READING

    @classmethod
    def of(cls, settings: TermSettings) -> Self:
        paths = settings.glossary, settings.titles, settings.idioms
        for path in filter(None, paths):
            require_file(path)
        read = [] if settings.read == DEFAULT_READING else [settings.read.model_dump_json()]
        return cls(*paths, (*(checksum(path) if path else None for path in paths), *read), settings.read)


class Lexicon:
    """The lists, read and ready for matching."""

    def __init__(self, files: LexiconFiles, languages: Languages) -> None:
        senses = read_glossary(files.glossary, languages, files.reading) if files.glossary else []
        self.pairs = {
            "glossary": PairList((sense.source, sense.target) for sense in senses if sense.status not in REFUSED),
            "title": PairList(read_titles(files.titles, languages) if files.titles else []),
        }
        built_in = (idiom for code in languages.sides.values() for idiom in morphology_of(code).idioms())
        self.idioms = TermMatcher(read_words(files.idioms, "zh") if files.idioms else built_in)


@lru_cache(maxsize=1)
def load_lexicon(files: LexiconFiles, languages: Languages) -> Lexicon:
    """Read the lists, once in each process."""
    return Lexicon(files, languages)


def read_verdicts(settings: TermSettings, languages: Languages) -> tuple[list[Sense], list[Sense]]:
    """Read the termbase and the review file. Unlike `load_verdicts`, this loads no dictionary, which is slow."""
    termbase = read_glossary(settings.glossary, languages, settings.read) if settings.glossary else []
    return termbase, read_review(settings.review, languages) if settings.review else []


def load_verdicts(settings: TermSettings, languages: Languages) -> Verdicts:
    """Return the user's verdicts, from the termbase and the review file that the settings name."""
    return Verdicts(*read_verdicts(settings, languages), languages)
