"""The edits that put translations into a gettext catalog."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate

from termloom_data.formats.documents.po_syntax import EntryLines, quoted_lines
from termloom_data.formats.documents.unit import Edit, Origin
from termloom_data.text.spans import Span

_NOTE = "# Termloom: "
_NOTES = {"exact": "exact match from the memory", "match": "adapted or doubtful match from the memory"}


def _first_line(entry: EntryLines, *starts: str) -> int | None:
    for index, line in enumerate(entry.lines):
        if line.startswith(starts):
            return entry.numbers[index]
    return None


class PoText:
    """A catalog's lines, for editing by their numbers."""

    def __init__(self, text: str) -> None:
        self.lines = text.split("\n")
        self._starts = [0, *accumulate(len(line) + 1 for line in self.lines)]
        self._starts[0] += text.startswith("\ufeff")

    def _span(self, first: int, last: int) -> Span:
        return self._starts[first - 1], self._starts[last] - 1 - self.lines[last - 1].endswith("\r")

    def span(self, entry: EntryLines, *starts: str) -> Span:
        """Return the place of an entry, or of its lines from the first with one of these starts."""
        return self._span(_first_line(entry, *starts) or entry.numbers[0], entry.numbers[-1])

    def _before(self, number: int | None, line: str) -> Edit:
        place = self._starts[(number or 1) - 1]
        return Edit(place, place, f"{line}\n")

    def _removing(self, number: int) -> Edit:
        return Edit(self._starts[number - 1], self._starts[number], "")

    def _marking(self, entry: EntryLines, note: str | None, is_fuzzy: bool) -> Iterator[Edit]:
        """Yield the edits of the comment that says where a translation is from, and of the flag `fuzzy`."""
        if noted := _first_line(entry, *(_NOTE + note for note in _NOTES.values())):
            yield self._removing(noted)
        if note:
            yield self._before(_first_line(entry, "#.", "#:", "#,", "#|", "msg"), _NOTE + note)
        fuzzy = ["fuzzy"] if is_fuzzy else []
        if not (flagged := _first_line(entry, "#,")):
            yield from (self._before(_first_line(entry, "#|", "msg"), f"#, {flag}") for flag in fuzzy)
            return
        flags = [flag.strip() for flag in self.lines[flagged - 1].strip()[2:].split(",")]
        wanted = fuzzy + [flag for flag in flags if flag not in ("fuzzy", "")]
        if not wanted:
            yield self._removing(flagged)
        elif set(wanted) != set(flags):
            yield Edit(*self._span(flagged, flagged), f"#, {', '.join(wanted)}")

    def translating(self, entry: EntryLines, texts: Mapping[str, str], origin: Origin | None) -> Iterator[Edit]:
        """Yield the edits that give an entry these texts, by their keywords. With no `origin` it has no marks."""
        yield from self._marking(entry, _NOTES.get(origin or ""), origin not in (None, "exact"))
        yield Edit(*self.span(entry, "msgstr"), "\n".join(map(quoted_lines, texts, texts.values())))

    def commenting(self, entry: EntryLines, other: EntryLines) -> Iterator[Edit]:
        """Yield the edits that give an entry the translator's comments of another."""
        for line in other.lines:
            if line.startswith("# ") and not line.startswith(_NOTE) and line not in entry.lines:
                yield self._before(entry.numbers[0], line)

    def with_previous(self, entry: EntryLines, sources: Sequence[str]) -> Iterator[Edit]:
        """Yield the edits that put an earlier source into the lines with `#|`."""
        yield from (self._removing(n) for n, line in zip(*entry, strict=True) if line.startswith("#|"))
        for keyword, source in zip(("msgid", "msgid_plural"), sources, strict=False):
            yield self._before(_first_line(entry, "msg"), re.sub("(?m)^", "#| ", quoted_lines(keyword, source)))

    def retiring(self, entry: EntryLines) -> Iterator[Edit]:
        """Yield the edits that make a live entry an obsolete one, as `msgmerge` does."""
        for number, line in zip(*entry, strict=True):
            if line.startswith(("#:", "#.")):
                yield self._removing(number)
            elif line.startswith("#|") or not line.startswith("#"):
                yield Edit(*self._span(number, number), f"#~{line[1:]}" if line[0] == "#" else f"#~ {line}")

    def with_header(self, entry: EntryLines | None, fields: Mapping[str, str]) -> Edit:
        text = quoted_lines("msgstr", "".join(f"{name}: {value}\n" for name, value in fields.items()))
        return Edit(*self.span(entry, "msgstr"), text) if entry else self._before(1, f'msgid ""\n{text}\n')

    def restoring(self, entry: EntryLines) -> list[Edit]:
        """Return the edits that make an obsolete entry a live one."""
        return [
            Edit(*self._span(number, number), re.sub(r"^#~ *", "", line.replace("#~|", "#|", 1)))
            for number, line in zip(*entry, strict=True)
            if line.startswith("#~")
        ]
