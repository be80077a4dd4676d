"""Which of a file's languages are the source and the target."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import Path

from termloom_data.errors import InputError
from termloom_data.formats.io.decoding import Clues
from termloom_data.formats.reading import Reading
from termloom_data.text.languages import NAMES, Languages, parse_language

_EXACT, _IMPLIED, _BARE, _OTHER_REGION = range(4)
_SAME = {"no": "nb", "cmn": "zh", "tl": "fil", "sh": "sr"}
_TAGS_NAMED = 12
_REMEMBERED = 1000


class OtherLanguages(InputError):
    """A file doesn't have the pair. Among several files, it is passed over."""


@lru_cache(maxsize=1024)
def _subtags(tag: str) -> tuple[str, str | None, str | None]:
    """The language, script and region. `deu`, `ger`, `DE` and `German` are all `de`."""
    from langcodes import Language

    tag = unicodedata.normalize("NFKC", tag)
    for code, name in NAMES.items():
        if re.match(rf"(?i){name}\b", tag):
            return _SAME.get(code, code), None, None
    for text in (re.sub(r"[.@].*", "", tag), re.split(r"[-_.@]", tag)[0]):
        try:
            own = Language.get(text)
            return _SAME.get(own.language or "", own.language or ""), own.script, own.territory
        except ValueError:
            continue
    return tag.lower(), None, None


def language_of(tag: str) -> str:
    return _subtags(tag.strip())[0]


@lru_cache(maxsize=1024)
def _distance(wanted: str, tag: str) -> int | None:
    from langcodes import Language

    asked, found = _subtags(wanted), _subtags(tag.strip())
    if asked[0] != found[0]:
        return None
    if asked == found:
        return _EXACT
    if not any(asked[1:]):
        return _OTHER_REGION
    first, second = (Language.make(own[0], script=own[1], territory=own[2]).maximize() for own in (asked, found))
    if first == second:
        return _IMPLIED
    if not any(found[1:]):
        return _BARE
    return _OTHER_REGION if first.script == second.script else None


class Sides:
    """The pair that is asked of one file, and how to read that file."""

    def __init__(self, path: Path, languages: Languages, reading: Reading) -> None:
        self.path, self.reading = path, reading
        self.codes = (languages.source, languages.target)
        self.tags = reading.locales or self.codes
        if tuple(map(parse_language, self.tags)) != self.codes:
            raise InputError(f"read.locales: they must be forms of {' and '.join(self.codes)}. Correct them.")
        self.clues = Clues(self.codes, encoding=reading.encoding)
        self._seen: dict[str, None] = {}
        self._picked: dict[tuple[object, ...], tuple[list[int], list[int]]] = {}
        self._paired = False
        self.has_refused = False
        """Some text was labelled as another pair."""
        # Another region serves, but not in a file that has the one asked for.
        self._strict = [languages.source == languages.target] * 2

    def see(self, tags: Iterable[str]) -> None:
        for tag in tags:
            if tag and tag not in self._seen and len(self._seen) < _REMEMBERED:
                self._seen[tag] = None
                for side, wanted in enumerate(self.tags):
                    if any(_subtags(wanted)[1:]) and _distance(wanted, tag) in (_EXACT, _IMPLIED):
                        self._strict[side] = True

    def _closest(self, side: int, tags: Sequence[str]) -> list[int]:
        distances = {at: _distance(self.tags[side], tag) for at, tag in enumerate(tags) if tag}
        furthest = _BARE if self._strict[side] else _OTHER_REGION
        near = {at: own for at, own in distances.items() if own is not None and own <= furthest}
        return [at for at, own in near.items() if own == min(near.values())]

    def pick(self, tags: Sequence[str], where: object) -> tuple[list[int], list[int]]:
        """The places of the source's tags and of the target's."""
        self.see(tags)
        if (key := (*tags, *self._strict)) not in self._picked:
            if len(self._picked) > _REMEMBERED:
                self._picked.clear()
            self._picked[key] = self._pick(tags, where)
        return self._picked[key]

    def _pick(self, tags: Sequence[str], where: object) -> tuple[list[int], list[int]]:
        sources, targets = self._closest(0, tags), self._closest(1, tags)
        targets = [at for at in targets if at not in sources]
        if sources and targets:
            self._paired = True
            for flag, places in (("--src", sources), ("--tgt", targets)):
                if len(places) > 1 and len(rivals := {_subtags(tags[at]): tags[at] for at in places}) > 1:
                    names = list(rivals.values())
                    raise InputError(
                        f"{where}: it has {' and '.join(names)}. Say which you want, as in {flag} {names[0]} "
                        "(in a project, under `languages`)."
                    )
        return sources, targets

    def backwards(self, source: str, target: str) -> bool | None:
        """Whether a text and its translation, with these tags, are the pair in reverse. None for another pair.

        An empty tag fits either language.
        """
        self.see((source, target))
        for reverse in (False, True):
            tags = (target, source) if reverse else (source, target)
            if all(not tag or self._closest(side, [tag]) for side, tag in enumerate(tags)):
                self._paired = True
                return reverse
        self.has_refused = True
        return None

    def is_target(self, tag: str) -> bool:
        return bool(self._closest(1, [tag]))

    def mismatch(self, where: object, found: str) -> OtherLanguages:
        return OtherLanguages(
            f"{where}: {found}, but the languages are {' and '.join(self.tags)}. Correct the one or the other."
        )

    def require_pair(self) -> None:
        """At the end of a file."""
        if self._seen and not self._paired:
            raise self.mismatch(self.path, f"its entries are in {', '.join(list(self._seen)[:_TAGS_NAMED])}")
