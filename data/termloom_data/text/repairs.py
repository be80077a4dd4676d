"""Repairing what encodings and web pages do to text. Sound text is never touched."""

import html
import html.entities
import re
from collections.abc import Callable

_CONTROLS = r"[\x00-\x08\x0e-\x1b\x1f\x7f-\x84\x86-\x9f\ufeff]"
"""Control characters and the byte-order mark. Tabs and line ends are left out, as they stand for a space."""
_COLOUR_CODE = r"\x1b\[[0-9;]*m"
_ENTITY = r"&(?:\#[0-9]{1,7}|\#[xX][0-9A-Fa-f]{1,6}|[A-Za-z][A-Za-z0-9]{1,31});"
_MOJIBAKE = (
    r"[\xc2-\xf4ĂĹÄ√][\x80-\xbf€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸĽľĄąŃń]|[ÃÂ] |[\x80-\x9f]|вЂ|[РС][\xa0-\xbbЂЃЉЊЋЏ]"
)
"""How UTF-8 starts to look when it is read as a legacy encoding. ftfy decides whether it was."""
SUSPECT = f"{_CONTROLS}|{_ENTITY}|{_MOJIBAKE}"
"""Text without this needs no repair. Python and Polars read the pattern alike."""
_TAG = re.compile(r"</?[A-Za-z][^<>]*>")


def _fix_mojibake(text: str) -> str:
    if not re.search(_MOJIBAKE, text):
        return text
    import ftfy

    # Among sound text, U+0085 is a line break and not Windows-1252's ellipsis.
    return text if text.replace("\x85", "").isascii() else ftfy.fix_encoding(text)


def _unescape_entities(text: str) -> str:
    """Replace HTML entities by their characters. Beside a real tag, those that markup needs (`&lt;`) stay."""
    needed = "<>&\"'" if _TAG.search(text) else ""

    def character(entity: re.Match[str]) -> str:
        known = entity[0][1] == "#" or entity[0][1:] in html.entities.html5
        meant = html.unescape(entity[0]) if known else ""
        return entity[0] if meant in needed or meant == "\ufffd" else meant

    while (unescaped := re.sub(_ENTITY, character, text)) != text:  # `&amp;amp;` was escaped twice.
        text = unescaped
    return text


def _remove_controls(text: str) -> str:
    return re.sub(f"{_COLOUR_CODE}|{_CONTROLS}", "", text)


REPAIRS: dict[str, Callable[[str], str]] = {
    "mojibake": _fix_mojibake,
    "html_entities": _unescape_entities,
    "control_characters": _remove_controls,
}


def repair(text: str) -> tuple[str, list[str]]:
    """Return the repaired text, and the names of the repairs that it needed."""
    applied = []
    for name, mend in REPAIRS.items():
        if (mended := mend(text)) != text:
            text = mended
            applied.append(name)
    return text, applied
