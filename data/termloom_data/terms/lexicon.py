"""The lists that mode 2 terms are looked up in: the user's glossary, titles and idioms."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Self

from termloom_data.files import checksum
from termloom_data.formats.compression import require_file
from termloom_data.formats.glossary import read_glossary
from termloom_data.formats.lists import read_titles, read_words
from termloom_data.formats.reading import PLAIN, Reading
from termloom_data.formats.sense import REFUSED
from termloom_data.languages import Languages
from termloom_data.terms.idioms import jieba_idioms
from termloom_data.terms.matcher import Match, TermMatcher, term_key
from termloom_data.terms.settings import TermSettings


class PairList:
    """Listed pairs, found where a source term and one of its translations stand on the two sides."""

    def __init__(self, pairs: Iterable[tuple[str, str]]) -> None:
        self._pairs = {(term_key(source), term_key(target)) for source, target in pairs}
        self._sources = TermMatcher(source for source, _ in self._pairs)
        self._targets = TermMatcher(target for _, target in self._pairs)

    def find(self, source: str, target: str) -> Iterator[tuple[Match, Match]]:
        found = list(self._sources.every(source))
        translations = list(self._targets.every(target)) if found else []
        return ((a, b) for a in found for b in translations if (a.term, b.term) in self._pairs)


@dataclass(frozen=True)
class LexiconFiles:
    """The lists' files, and their checksums, which stand for them in the cache."""

    glossary: Path | None
    titles: Path | None
    idioms: Path | None
    checksums: tuple[str | None, ...]
    reading: Reading = PLAIN

    @classmethod
    def of(cls, settings: TermSettings) -> Self:
        paths = settings.glossary, settings.titles, settings.idioms
        for path in filter(None, paths):
            require_file(path)
        read = [] if settings.read == PLAIN else [settings.read.model_dump_json()]
        return cls(*paths, (*(checksum(path) if path else None for path in paths), *read), settings.read)


class Lexicon:
    def __init__(self, files: LexiconFiles, languages: Languages) -> None:
        senses = read_glossary(files.glossary, languages, files.reading) if files.glossary else []
        self.pairs = {
            "glossary": PairList((s.source, s.target) for s in senses if s.status not in REFUSED),
            "title": PairList(read_titles(files.titles, languages) if files.titles else []),
        }
        built_in = jieba_idioms() if "zh" in languages.sides.values() and not files.idioms else ()
        self.idioms = TermMatcher(read_words(files.idioms, "zh") if files.idioms else built_in)


@lru_cache(maxsize=1)
def load_lexicon(files: LexiconFiles, languages: Languages) -> Lexicon:
    """Loaded once for each worker."""
    return Lexicon(files, languages)
