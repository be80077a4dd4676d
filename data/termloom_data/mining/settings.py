"""The settings of term extraction."""

from pathlib import Path
from typing import Literal

from pydantic import Field

from termloom_data.errors import InputError
from termloom_data.formats.reading import DEFAULT_READING, Reading
from termloom_data.settings import Settings
from termloom_data.text.languages import Language, Languages


class TermSettings(Settings):
    """Which terms are taken from a pair."""

    glossary: Path | None = None
    """Your termbase. Its entries are approved, and are mode 2 terms where both sides show them."""
    read: Reading = DEFAULT_READING
    """What the termbase's file leaves open, as for a source."""
    review: Path | None = None
    """Your approvals, rejections and corrections of mined entries. They hold in every build."""
    titles: Path | None = None
    """Pairs of titles, source first, or `mtdata:` and an id. They are mode 2 terms where both sides show them."""
    idioms: Path | None = None
    """Chinese idioms, one a line. Without it, they come from jieba's dictionary."""
    side: Language | None = None
    """The language that mode 3 terms are taken from. By default English, or else the source."""
    max_words: int = Field(4, ge=1, le=8)
    """The longest n-gram."""
    tfidf_share: float = Field(0.5, gt=0, le=1)
    """This share of a sentence's n-grams of each length has a high TF-IDF."""
    max_per_sentence: int = Field(10, ge=1)
    """The most mode 3 terms that a sentence gets."""
    form: Literal["surface", "stem"] = "surface"
    """Whether the sets give a mode 3 term as the sentence has it, or as its stems."""
    min_count: int = Field(2, ge=1)
    """How many pairs must show a sense for it to enter the glossary. A name's best sense needs one."""
    max_terms: int = Field(200_000, ge=1)
    """At most this many terms are mined: the listed ones, and then the most frequent. Each takes about 3 kB."""
    seed: int = 1
    """Seeds the draw of mode 3 terms."""

    @property
    def lists(self) -> dict[str, Path]:
        """The files that are named, by the names of their settings."""
        return {name: path for name in ("glossary", "review", "titles", "idioms") if (path := getattr(self, name))}

    def mining_side(self, languages: Languages) -> str:
        """Return `source` or `target`: the side that terms are mined from."""
        if self.side not in (None, languages.source, languages.target):
            raise InputError(f"terms.side: it is {self.side}. Use {languages.source} or {languages.target}.")
        return "target" if (self.side or "en") == languages.target else "source"
