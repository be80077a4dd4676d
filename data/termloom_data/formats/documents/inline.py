"""The text of a segment, without and with the codes that TMX, XLIFF and TBX keep formatting in."""

from collections.abc import Iterator
from enum import IntEnum
from xml.etree.ElementTree import Element

import regex

from termloom_data.formats.documents.codes import Codes
from termloom_data.formats.documents.xml_text import XmlText
from termloom_data.formats.io.xml import escaped, unmask_controls

_STANDALONE = {"ph", "x", "ut"}
_PAIR_HALVES = {"bpt", "ept", "it", "bx", "ex", "sc", "ec"}
"""The content of these elements is a code. That of any other element is text."""
_SPANNING = ("g", "pc")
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
        elif child.tag in _SPANNING:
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


def _element_label(element: Element, name: str) -> str:
    """Return an element's label without its closing mark, such as `<x id="1"`."""
    identity = next(filter(None, map(element.get, ("id", "x", "i", "startRef", "mid", "hex"))), "")
    return f'<{name} id="{identity}"' if identity else f"<{name}"


def _coded_pieces(
    element: Element, codes: Codes, xml: XmlText | None, translate: bool, is_source: bool
) -> Iterator[str]:
    def prose(text: str | None) -> str:
        text = unmask_controls(text or "")
        return text if translate or not text.strip() else codes.standalone(escaped(text), element="esc")

    opened_natively: list[bool] = []
    yield prose(element.text)
    for child in element:
        tag, markup = child.tag, xml.markup(child) if xml else ""
        inside = child.get("translate", "yes" if translate else "no") == "yes"
        if tag in _STANDALONE or tag in _PAIR_HALVES or tag == "cp":
            native = "".join(child.itertext())
            if tag in ("ept", "ec") and opened_natively and not opened_natively.pop():
                native = ""  # The two halves must look like a pair.
            yield (label := codes.standalone(markup, native, _element_label(child, tag) + "/>"))
            if tag in ("bpt", "sc"):
                opened_natively.append(not label.startswith(f"<{tag}"))
        elif _is_deleted(child) or (tag not in _SPANNING and not child.text and not len(child)):
            # A translation doesn't copy what its source has deleted.
            yield "" if is_source and _is_deleted(child) else codes.standalone(markup, "<mrk/>", element="mrk")
        elif child.get("mtype") == "protected" or not (inside or child.find(".//*[@translate='yes']") is not None):
            yield codes.standalone(markup, _element_label(child, "x") + "/>")
        elif not child.text and not len(child):
            yield codes.standalone(markup, _element_label(child, tag) + "/>")
        else:
            name = tag if tag in _SPANNING else "mrk"
            opening, closing = codes.pair(
                *(xml.tags(child) if xml else ("", "")), (_element_label(child, name) + ">", f"</{name}>")
            )
            yield from (opening, *_coded_pieces(child, codes, xml, inside, is_source), closing)
        yield prose(child.tail)


def coded_text(
    element: Element | None, xml: XmlText | None, keeps_space: bool, is_source: bool, translate: bool = True
) -> tuple[str, Codes]:
    """Return an element's text with the labels of its inline codes. With `xml`, the codes can be written again.

    Unless `translate`, only what is inside `translate="yes"` is text.
    """
    if element is None:
        return "", Codes()
    codes = Codes(_text_without_codes(element) if len(element) else element.text or "")
    text = "".join(_coded_pieces(element, codes, xml, translate, is_source))
    if "\n" in text and (not keeps_space or INDENT.match(element.text or "")):
        text = INDENT.sub(" ", text).strip()
    return text, codes
