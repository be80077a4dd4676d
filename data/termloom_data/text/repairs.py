"""Repairing what encodings and web pages do to text. Sound text is never touched."""

import html
import html.entities
import re
from collections.abc import Callable

_CONTROLS = r"[\x00-\x08\x0e-\x1b\x1f\x7f-\x84\x86-\x9f\ufeff]"
"""All but the tab and the characters that end a line, which stand for a space. The last is a byte-order mark."""
_COLOUR_CODE = r"\x1b\[[0-9;]*m"
_ENTITY = r"&(?:\#[0-9]{1,7}|\#[xX][0-9A-Fa-f]{1,6}|[A-Za-z][A-Za-z0-9]{1,31});"
_MOJIBAKE = (
    r"[\xc2-\xf4ĂĹÄ√][\x80-\xbf€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸĽľĄąŃń]|[ÃÂ] |[\x80-\x9f]|вЂ|[РС][\xa0-\xbbЂЃЉЊЋЏ]"
)
"""How UTF-8 starts to look when it is read as a legacy encoding. ftfy decides whether it was."""
SUSPECT = f"{_CONTROLS}|{_ENTITY}|{_MOJIBAKE}"
"""Text without this needs no repair. Python and Polars read the pattern alike."""
_TAG = re.compile(r"</?[A-Za-z][^<>]*>")


def _mojibake(text: str) -> str:
    if not re.search(_MOJIBAKE, text):
        return text
    import ftfy

    # Among sound text, U+0085 is a line break and not Windows-1252's ellipsis.
    return text if text.replace("\x85", "").isascii() else ftfy.fix_encoding(text)


def _entities(text: str) -> str:
    """Beside a real tag, `&lt;`, `&gt;`, `&amp;` and the quotes are markup's own spelling, and stay."""
    needed = "<>&\"'" if _TAG.search(text) else ""

    def character(found: re.Match[str]) -> str:
        known = found[0][1] == "#" or found[0][1:] in html.entities.html5
        meant = html.unescape(found[0]) if known else ""
        return found[0] if meant in needed or meant == "\ufffd" else meant

    while (plainer := re.sub(_ENTITY, character, text)) != text:  # `&amp;amp;` was escaped twice.
        text = plainer
    return text


def _controls(text: str) -> str:
    return re.sub(f"{_COLOUR_CODE}|{_CONTROLS}", "", text)


REPAIRS: dict[str, Callable[[str], str]] = {
    "mojibake": _mojibake,
    "html_entities": _entities,
    "control_characters": _controls,
}


def repair(text: str) -> tuple[str, list[str]]:
    """The repaired text, and the names of the repairs that it needed."""
    made = []
    for name, mend in REPAIRS.items():
        if (mended := mend(text)) != text:
            text = mended
            made.append(name)
    return text, made
