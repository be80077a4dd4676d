"""The syntax of a gettext catalog: its entries, their strings, and `Plural-Forms`."""

import gettext
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Self

from termloom_data.errors import InputError
from termloom_data.formats.io.lines import Unreadable
from termloom_data.text.plurals import TRIED_COUNTS

_ENTRY_START = re.compile(r"(?:#~ *)?(?:msgctxt|msgid(?![_\w]))|#(?!~ *[\"m])")
_TRANSLATION_START = re.compile(r"(?:#~ *)?msgstr")
_STRING = re.compile(r'"((?:[^"\\]++|\\.)*+)"')
_LINE = re.compile(
    rf"(msgctxt|msgid_plural|msgid|msgstr(?:\s*\[\s*\d+\s*\])?)?\s*((?:{_STRING.pattern}\s*)*+)(?:#.*)?"
)
_ESCAPE = re.compile(r"((?:\\[0-7]{1,3}|\\x[0-9A-Fa-f]{1,2})+)|\\(.)")
_CONTROLS = dict(zip("ntrabfv", "\n\t\r\a\b\f\v", strict=True))
_ESCAPED = str.maketrans(
    {"\\": "\\\\", '"': '\\"'} | {control: f"\\{letter}" for letter, control in _CONTROLS.items()}
)
_PLURAL_FORMS = re.compile(r"nplurals\s*=\s*(\d+)\s*;\s*plural\s*=\s*([^;]+)")
_MOST_FORMS = 20


class EntryLines(NamedTuple):
    """The lines of one entry, each with its number."""

    numbers: list[int]
    lines: list[str]


def unreadable(where: object, cause: object) -> InputError:
    return InputError(f"{where}: this is not a readable gettext catalog ({cause}). Copy or export it again.")


def blocks(lines: Iterable[str], path: object) -> Iterator[EntryLines]:
    """Split a catalog into its entries, and refuse one that ends inside an entry."""
    block, translated, number = EntryLines([], []), False, 0
    for number, line in enumerate(lines, 1):
        line = line if isinstance(line, Unreadable) else line.strip().removeprefix("\ufeff")
        if translated and _ENTRY_START.match(line):
            yield block
            block, translated = EntryLines([], []), False
        if line:
            block.numbers.append(number)
            block.lines.append(line)
            translated = translated or bool(_TRANSLATION_START.match(line))
    if any(line[0] != "#" for line in block.lines):
        last = block.lines[-1]
        if not translated or (re.match('msg|"', last) and not (_LINE.fullmatch(last) and '"' in last)):
            raise unreadable(f"{path}, line {number}", "it ends inside an entry")
    if translated:
        yield block


def _unescaped(text: str, charset: str) -> str:
    def character(escape: re.Match[str]) -> str:
        if not escape[1]:
            return _CONTROLS.get(escape[2], escape[2])
        codes = (
            int(code[1:], 16) if code[0] == "x" else int(code, 8) & 0xFF for code in escape[1].split("\\")[1:]
        )
        return bytes(codes).decode(charset)

    return _ESCAPE.sub(character, text) if "\\" in text else text


def quoted_lines(keyword: str, text: str) -> str:
    """Return a keyword with its string, which has a line for each of its lines."""
    lines = [f'"{line.translate(_ESCAPED)}"' for line in re.findall(r"[^\n]*\n|[^\n]+", text)]
    return "\n".join([f'{keyword} ""', *lines]) if len(lines) != 1 else f"{keyword} {lines[0]}"


@dataclass
class PoEntry:
    msgid: str = ""
    msgid_plural: str | None = None
    msgctxt: str | None = None
    translations: list[str] = field(default_factory=list)
    flags: Sequence[str] = ()
    obsolete: bool = False
    note: str = ""
    """The comments that the developer has written for the translator."""
    is_rst: bool = False
    """Whether it was extracted from reStructuredText."""

    @classmethod
    def parse(cls, lines: Sequence[str], charset: str = "utf-8") -> Self | None:
        """Return the entry of a block, or None if it is damaged. Escaped bytes are in the `charset`."""
        entry, strings, keyword = cls(), dict[str, str](), None
        for line in lines:
            if line.startswith("#~") and not line.startswith("#~|"):
                line, entry.obsolete = line[2:].strip(), True
            if line.startswith("#,"):
                entry.flags = [*entry.flags, *map(str.strip, line[2:].split(","))]
            elif line.startswith("#."):
                entry.note = f"{entry.note} {line[2:].strip()}".lstrip()
            elif line.startswith("#:"):
                entry.is_rst = entry.is_rst or ".rst" in line
            elif not line.startswith("#"):
                if isinstance(line, Unreadable) or not (parsed := _LINE.fullmatch(line)):
                    return None
                keyword = "".join(parsed[1].split()) if parsed[1] else keyword
                if not keyword or (parsed[1] and keyword in strings):
                    return None
                strings[keyword] = strings.get(keyword, "") + "".join(_STRING.findall(parsed[2]))
        try:
            texts = {name: _unescaped(text, charset) for name, text in strings.items()}
            entry.msgid, entry.msgid_plural, entry.msgctxt = (
                texts["msgid"],
                texts.get("msgid_plural"),
                texts.get("msgctxt"),
            )
        except (KeyError, UnicodeError, LookupError):
            return None
        forms = sorted((name for name in texts if name.startswith("msgstr")), key=lambda name: (len(name), name))
        entry.translations = [texts[name] for name in forms]
        return entry

    @property
    def is_header(self) -> bool:
        return not self.msgid and self.msgctxt is None and not self.obsolete

    @property
    def is_credits(self) -> bool:
        """Whether it is the entry in which GNOME's or KDE's translators put their names."""
        kde = self.msgctxt in ("NAME OF TRANSLATORS", "EMAIL OF TRANSLATORS")
        return kde or self.msgid in ("translator-credits", "translator_credits")

    def header_fields(self) -> dict[str, str]:
        lines = (line.partition(":") for line in "".join(self.translations).split("\n"))
        return {name.strip(): value.strip() for name, colon, value in lines if colon}


def charset_of(header: Mapping[str, str]) -> str:
    named = header.get("Content-Type", "").partition("charset=")[2].strip()
    return "utf-8" if named in ("", "CHARSET") else named


def counts_by_form(plural_forms: str) -> list[list[int]] | None:
    """Return some of the counts that each form serves, or None if `Plural-Forms` has no valid rule."""
    if not (parsed := _PLURAL_FORMS.search(plural_forms)) or not 0 < int(parsed[1]) <= _MOST_FORMS:
        return None
    try:
        rule: Callable[[int], int] = gettext.c2py(
            parsed[2].strip()
        )  # It parses the formula, and runs no other code.
        return [[count for count in TRIED_COUNTS if rule(count) == form] for form in range(int(parsed[1]))]
    except (ValueError, ArithmeticError):
        return None


def usual_plural_forms(language: str) -> str:
    """Return the `Plural-Forms` that gettext's users give a language."""
    from babel import Locale, UnknownLocaleError
    from babel.messages.plurals import PLURALS
    from babel.plural import to_gettext

    if language in PLURALS:
        forms, formula = PLURALS[language]
        return f"nplurals={forms}; plural={formula};"
    try:
        return to_gettext(Locale(language).plural_form)
    except UnknownLocaleError:
        return "nplurals=2; plural=(n != 1);"
