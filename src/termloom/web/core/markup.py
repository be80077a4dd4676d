"""A client's text as the messages to translate: plain, or with its XML or HTML tags as inline codes."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import groupby, islice
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element

from termloom_data.formats.documents.codes import Codes
from termloom_data.formats.documents.unit import LineCounter, apply_edits
from termloom_data.formats.documents.xml_text import XmlText
from termloom_data.formats.io.xml import escaped, unmask_controls
from termloom_data.formats.pages.html_pages import html_units
from termloom_data.text.markup import parse_tag
from termloom_data.text.placeholders import protected_spans

_INLINE = frozenset(
    {"a", "b", "bpt", "em", "ept", "g", "i", "mrk", "pc", "ph", "span", "strong", "sub", "sup", "u"}
)
_NATIVE_CODES = frozenset({"bpt", "ept"})
_PROLOG = re.compile(r"(?s)\ufeff?(?:\s*(?:<\?xml\s.*?\?>|<!DOCTYPE[^\[>]*>))*")
_ENTITY = re.compile(r"(&[A-Za-z][A-Za-z0-9]*;)")
_STAND_IN = re.compile(r"</?\w+ data-termloom=(\d+)>")


class ElementLists(NamedTuple):
    """The client's lists of elements, under DeepL's names."""

    ignore: Collection[str] = ()
    splitting: Collection[str] = ()
    non_splitting: Collection[str] = ()
    outline_detection: bool = True


class Parsed(NamedTuple):
    """The texts to translate, and a function that puts their translations into the markup.

    That raises `BrokenCodesError` if a translation's codes don't nest.
    """

    texts: Sequence[str]
    join: Callable[[Sequence[str]], str]


def parse_plain(text: str, tags: ElementLists) -> Parsed:
    return Parsed([text], lambda translations: translations[0])


def _children(element: Element) -> list[Element | str]:
    every: list[Element | str] = [unmask_controls(element.text or "")]
    for child in element:
        every += child, unmask_controls(child.tail or "")
    return [part for part in every if part != ""]


def _is_kept(element: Element, tags: ElementLists) -> bool:
    """Return whether an element stays as it is, with all of its content."""
    is_empty = not element.text and not len(element)
    return is_empty or element.tag in (*tags.ignore, *_NATIVE_CODES) or element.get("translate") == "no"


def _splits(element: Element, beside_text: bool, tags: ElementLists) -> bool:
    """Return whether an element ends the sentence. One that stands beside text is a part of that text."""
    if tags.splitting and any(inner.tag in tags.splitting for inner in element.iter()):
        return True
    inline = beside_text or _is_kept(element, tags) or element.tag in (*tags.non_splitting, *_INLINE)
    return tags.outline_detection and not inline


def _coded(children: Sequence[Element | str], xml: XmlText, codes: Codes, tags: ElementLists) -> Iterator[str]:
    for child in children:
        if isinstance(child, str):
            yield child
        elif _is_kept(child, tags):
            yield codes.standalone(xml.markup(child))
        else:
            opening, closing = codes.pair(*xml.tags(child))
            yield from (opening, *_coded(_children(child), xml, codes, tags), closing)


def _xml_parts(parent: Element, xml: XmlText, tags: ElementLists) -> Iterator[str | tuple[str, Codes]]:
    """Yield an element's content as markup that stays, and as texts with their codes."""
    children = _children(parent)
    has_text = any(isinstance(child, str) and child.strip() for child in children)
    for splits, group in groupby(
        children, lambda child: not isinstance(child, str) and _splits(child, has_text, tags)
    ):
        if not splits:
            codes = Codes()
            yield "".join(_coded(list(group), xml, codes, tags)), codes
            continue
        for element in (child for child in group if not isinstance(child, str)):
            opening, closing = xml.tags(element)
            yield from (
                [xml.markup(element)]
                if _is_kept(element, tags)
                else (opening, *_xml_parts(element, xml, tags), closing)
            )


def parse_xml_text(text: str, tags: ElementLists) -> Parsed:
    """Read XML, which needs no root element."""
    prolog = (_PROLOG.match(text) or [""])[0]
    xml = XmlText(f"<text>{text[len(prolog) :]}</text>", "text")
    parts = list(_xml_parts(xml.root, xml, tags))
    # XML's reader leaves an entity such as `&nbsp;` as it is written, and so it is written back.
    unknown = set(_ENTITY.findall(text)) - {"&amp;", "&lt;", "&gt;", "&quot;", "&apos;"}

    def escape(prose: str) -> str:
        return "".join(piece if piece in unknown else escaped(piece) for piece in _ENTITY.split(prose))

    def join(translations: Sequence[str]) -> str:
        done = iter(translations)
        return prolog + "".join(
            part if isinstance(part, str) else part[1].render(next(done), escape) for part in parts
        )

    return Parsed([part[0] for part in parts if not isinstance(part, str)], join)


def _with_stand_ins(text: str, tags: ElementLists) -> tuple[str, list[str]]:
    """Replace the listed elements by ones that HTML's reader treats as asked. Also return the originals."""
    names = {name.lower(): "span" for name in tags.non_splitting} | {name.lower(): "hr" for name in tags.splitting}
    names |= {name.lower(): "wbr" for name in tags.ignore}
    found = [(span, tag) for span in protected_spans(text) if (tag := parse_tag(text[slice(*span)]))]
    listed = [(span, tag) for span, tag in found if tag.name in names and text[span[0]] == "<"]
    pieces, originals, done = list[str](), list[str](), 0
    for index, ((start, end), tag) in enumerate(listed):
        if start < done:
            continue
        if names[tag.name] == "wbr" and not tag.closes:
            depth = 0
            for (_, last), later in (entry for entry in listed[index:] if entry[1].name == tag.name):
                if not (depth := depth + later.opens - later.closes):
                    end = last
                    break
        name = "wbr" if tag.opens and tag.closes and names[tag.name] == "span" else names[tag.name]
        slash = "/" * (name == "span" and tag.closes)
        pieces += text[done:start], f"<{slash}{name} data-termloom={len(originals)}>"
        originals.append(text[start:end])
        done = end
    return "".join([*pieces, text[done:]]), originals


def parse_html(text: str, tags: ElementLists) -> Parsed:
    page, originals = _with_stand_ins(text, tags)
    blanks = [unit.blank() for unit in html_units(Path("text"), page, LineCounter(page))]

    def join(translations: Sequence[str]) -> str:
        done = iter(translations)
        edits = [
            edit for blank in blanks for edit in blank.write(list(islice(done, len(blank.segments))), "model")
        ]
        result = apply_edits(page, edits)
        return _STAND_IN.sub(lambda match: originals[int(match[1])], result) if originals else result

    return Parsed([segment.texts[0] for blank in blanks for segment in blank.segments], join)


PARSERS: dict[str | None, Callable[[str, ElementLists], Parsed]] = {
    None: parse_plain,
    "xml": parse_xml_text,
    "html": parse_html,
}
