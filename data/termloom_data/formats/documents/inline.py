"""The text of a segment, without and with the codes that TMX, XLIFF and TBX keep formatting in."""

from collections.abc import Iterator
from enum import IntEnum
from xml.etree.ElementTree import Element

import regex

from termloom_data.formats.io.xml import unmask_controls
from termloom_data.text.placeholders import prose_of

_STANDALONE = {"ph", "x", "ut"}
_PAIR_HALVES = {"bpt", "ept", "it", "bx", "ex", "sc", "ec"}
"""The content of these elements is a code. That of any other element is text."""
_SEPARATES_WORDS = regex.compile(
    r"(?i)</?(?:br|p|div|li|t[dhr]|h[1-6]|d[dt]|hr|title|entry|w:(?:br|tab))\b|\\(?:par|line|tab|cell|[nt])\b"
    r"|&(?:nbsp|#160);|\b(?:lb|linebreak|listitem|paragraph)\b|^\s+$"
)
_WITHIN_WORD = regex.compile(
    r"(?i)^(?:&|&amp;|&shy;|\xad|\\-|[{}])$|softhyphen|<wbr|</?(?:b|i|u|em|strong|su[bp]|span|font|a)\b[^<]*$"
    r"|^\{?\\(?:b|i|ul|cs\d+)\b"
)
"""Accelerators, soft hyphens, and formatting that is written as a code by itself."""
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\u3000-\u303f\uff00-\uffef]"
_TOUCHING_WORDS = regex.compile(rf"(?!{_UNSPACED})[\w\p{{M}}.,;:!?%)\]”»](?!{_UNSPACED})[\w(\[“„«]")
_NEW_WORD = regex.compile(r"[\p{Ll}.:!?]\p{Lu}")
INDENT = regex.compile(r"[ \t]*\n[ \t\n]*[ \t]")


class _Gap(IntEnum):
    """What a removed code leaves in the text."""

    FORMAT = 1
    """It may lie inside a word, as with a bold first letter."""
    BREAK = 2
    """It stands for something, such as a line's end or a picture."""


def _is_deleted(element: Element) -> bool:
    """Return whether a tracked change of Trados or memoQ deletes the element."""
    return element.get("mtype") == "x-sdl-deleted" or element.get("mq:tctype") == "del"


def _character(element: Element) -> str:
    """Return the character that an element of XLIFF 2 stands for, or nothing for any other element."""
    is_character = element.tag == "cp" and regex.fullmatch(r"0*[0-9A-Fa-f]{1,5}", element.get("hex", ""))
    code = int(element.attrib["hex"], 16) if is_character else None
    return "" if code is None else "\ufffd" if 0xD800 <= code <= 0xDFFF else chr(code)


def _gap_of(code: Element) -> _Gap:
    native = code.text or code.get("equiv-text") or code.get("equiv") or ""
    kinds = " ".join(code.get(name, "") for name in ("type", "ctype", "subType")).strip()
    if _SEPARATES_WORDS.search(native) or _SEPARATES_WORDS.search(kinds):
        return _Gap.BREAK
    return _Gap.BREAK if code.tag in _STANDALONE and not _WITHIN_WORD.search(native) else _Gap.FORMAT


def _pieces(element: Element) -> Iterator[str | _Gap]:
    yield element.text or ""
    for child in element:
        if character := _character(child):
            yield character
        elif child.tag in _STANDALONE or child.tag in _PAIR_HALVES:
            yield _gap_of(child)
        elif child.tag in ("g", "pc"):
            edge = _gap_of(Element("g", child.attrib))
            yield from (edge, *_pieces(child), edge)
        elif not _is_deleted(child):
            yield from _pieces(child)
        yield child.tail or ""


def _text_without_codes(element: Element) -> str:
    parts: list[str] = []
    gap = 0
    for piece in filter(None, _pieces(element)):
        if isinstance(piece, _Gap):
            gap = max(gap, piece)
            continue
        if gap and parts:
            if parts[-1][-1].isspace():
                piece = piece.lstrip(" ")
            elif (_TOUCHING_WORDS if gap == _Gap.BREAK else _NEW_WORD).match(parts[-1][-1] + piece[0]):
                parts.append(" ")
        if piece:
            parts.append(piece)
            gap = 0
    return "".join(parts).strip()


def segment_text(element: Element | None, keeps_space: bool = False) -> str:
    """Return an element's text without its inline codes.

    Unless it `keeps_space`, a line break with an indent is the layout of the XML, and stands for a space.
    """
    if element is None:
        return ""
    text = _text_without_codes(element) if len(element) else element.text or ""
    if "\n" in text and (not keeps_space or INDENT.match(element.text or "")):
        text = INDENT.sub(" ", text).strip()
    return unmask_controls(text if keeps_space else text.strip())


def _coded_pieces(element: Element) -> Iterator[str]:
    yield element.text or ""
    for child in element:
        is_code = child.tag in _STANDALONE or child.tag in _PAIR_HALVES
        identity = child.get("id") or child.get("x") or child.get("i") or child.get("startRef")
        opening = f'<{child.tag} id="{identity}"' if identity else f"<{child.tag}"
        if character := _character(child):
            yield character
        elif is_code:
            native = "".join(child.itertext())
            yield native if native and not prose_of(native).strip() else f"{opening}/>"
        elif child.tag in ("g", "pc"):
            yield from (f"{opening}>", *_coded_pieces(child), f"</{child.tag}>")
        elif not _is_deleted(child):
            yield from _coded_pieces(child)
        yield child.tail or ""


def coded_text(element: Element | None) -> str:
    """Return an element's text with its inline codes, or nothing if it has none.

    A code is written as the tag or the placeholder that it holds, or else as its element: `<x id="1"/>`.
    """
    if element is None or not len(element):
        return ""
    return unmask_controls(INDENT.sub(" ", "".join(_coded_pieces(element))).strip())
