"""Patterns for dates and times, such as `MMMM yyyy` and `%B %d`. A translator may reorder the fields."""

import regex

from termloom_data.text.dialects.dialect import Dialect, as_written, kept

_FIELD = regex.compile(r"'[^']*+'|\[[^\]]*+\]|Do\b|([A-Za-z])\1*+")
_LETTERS = {
    "year": "yYu",
    "month": "ML",
    "day": "dD",
    "hour": "HhKk",
    "minute": "m",
    "second": "s",
    "": "EecaAzZSGTQwxX",
}
_UNMISTAKABLE = regex.compile(r"yy|YY|MMM|[Hh]:mm|MM\W+[dD]|[dD]\W+MM|mm:ss")
_HINT = regex.compile(r"(?i)placeholder|hint|label|example")

_DIRECTIVE = regex.compile(r"%[-_0^EO]?([A-Za-z])")
_DIRECTIVES = {
    "year": "YyGF",
    "month": "BbhmF",
    "day": "deF",
    "hour": "HIklRTrX",
    "minute": "MRTrX",
    "second": "STrX",
}


def _shown(letters: set[str], kinds: dict[str, str]) -> set[str]:
    return {kind for kind, spellings in kinds.items() if kind and not letters.isdisjoint(spellings)}


def _fields(source: set[str], target: set[str]) -> tuple[str, str]:
    """Return placeholders for the fields that the source shows, and for those of them that the target shows."""
    return " ".join(map(kept, sorted(source))), " ".join(map(kept, sorted(source & target)))


def _letters(pattern: str) -> set[str]:
    return {field[1] or "D" for field in _FIELD.finditer(pattern) if field[0][0] not in "'["}


class DatePatternDialect(Dialect):
    """A whole string in the letters of CLDR, Java, Qt or Moment. `translate` keeps it as it is."""

    _known = frozenset("".join(_LETTERS.values()))

    def fits(self, source: str, key: str) -> bool:
        if len(source) > 60 or not _UNMISTAKABLE.search(source) or _HINT.search(key):
            return False
        is_label = "mm" in source and "M" not in source and ("yy" in source or "dd" in source)
        return not is_label and _letters(source) <= self._known

    def read(self, message: str) -> str:
        return kept(message) if message else ""

    def write(self, text: str) -> str:
        return as_written(text)

    def compared(self, source: str, target: str) -> tuple[str, str]:
        wanted, written = _letters(as_written(source)), _letters(as_written(target))
        source, target = _fields(_shown(wanted, _LETTERS), _shown(written, _LETTERS))
        return source, " ".join([target, *map(kept, sorted(written - self._known))])


class StrftimeDialect(Dialect):
    def fits(self, source: str, key: str) -> bool:
        letters = set(_DIRECTIVE.findall(source)) if source.count("%") > 1 else set()
        return "s" not in letters and len(letters) > 1 and not letters.isdisjoint("YyBbHIM")

    def read(self, message: str) -> str:
        return _DIRECTIVE.sub(lambda field: kept(field[0]), message)

    def write(self, text: str) -> str:
        return as_written(text)

    def compared(self, source: str, target: str) -> tuple[str, str]:
        return _fields(
            *(_shown(set(_DIRECTIVE.findall(as_written(text))), _DIRECTIVES) for text in (source, target))
        )
