"""Qt Linguist's catalogs (.ts)."""

from collections.abc import Iterator

from termloom_data.formats.documents.po_syntax import counts_by_form, usual_plural_forms
from termloom_data.formats.documents.text_file import TextFile
from termloom_data.formats.documents.unit import Document, Edit, Filled, LineCounter, State, Unit
from termloom_data.formats.documents.units import UnitPairs, unit_records
from termloom_data.formats.documents.xml_codes import coded_content
from termloom_data.formats.documents.xml_tree import Node, parse_xml
from termloom_data.formats.io.xml import XmlUnit, escaped, unmask_controls
from termloom_data.formats.row import ONE_COUNT, Record
from termloom_data.formats.sides import Sides
from termloom_data.text.plurals import CountedText

ROOTS = ("TS",)
_REASONS = {"unfinished": "fuzzy", "vanished": "obsolete", "obsolete": "obsolete"}


def _tags(unit: XmlUnit) -> list[str]:
    return [unit.inherited.get("sourcelanguage", ""), unit.inherited.get("language", "")]


def _pairs(unit: XmlUnit, sides: Sides) -> UnitPairs:
    backwards, translation = sides.is_backwards(*_tags(unit)), unit.element.find("translation")
    source = unmask_controls(unit.element.findtext("source") or "")
    forms = [] if translation is None else translation.findall("numerusform") or [translation]
    for number, form in enumerate(forms):
        target = unmask_controls(form.findtext("lengthvariant") or form.text or "")
        reason = _REASONS.get(translation.get("type", "") if translation is not None else "")
        reason = reason if target.strip() or reason == "obsolete" else "untranslated"
        plural = [source, ONE_COUNT * (number == 0)] if forms[1:] else []
        details = ["", "", "", *plural] if sides.detailed else []
        yield (
            [*([target, source] if backwards else [source, target]), *details],
            "other_language" if backwards is None else reason,
        )
    if not forms:
        yield [source, ""], "untranslated"


def read(sides: Sides) -> Iterator[Record]:
    return unit_records(sides, ROOTS, ["message"], _tags, _pairs)


def _unit(message: Node, source: Node, counts: list[list[int]], line: int) -> Unit:
    translation, (text, codes) = message.find("translation"), coded_content(source, ())
    is_plural, forms = (
        message.attributes.get("numerus") == "yes",
        translation.elements("numerusform") if translation else [],
    )
    texts = (
        [CountedText(text, served[0] if served and counts[1:] else None) for served in counts]
        if is_plural
        else [CountedText(text)]
    )

    def write(filled: Filled) -> Iterator[Edit]:
        rendered, mark = (
            [codes.render(form, escaped) for form in filled.texts],
            {"type": None if filled.origin == "exact" else "unfinished"},
        )
        content = rendered[0]
        if is_plural:
            inner, outer = (forms[0].indent, translation.indent) if forms and translation else ("", "")
            content = "".join(f"{inner}<numerusform>{form}</numerusform>" for form in rendered) + outer * bool(
                inner
            )
        opening = '<translation type="unfinished">' if mark["type"] else "<translation>"
        yield (
            translation.with_content(content, mark)
            if translation
            else Edit(source.end, source.end, f"{source.indent}{opening}{content}</translation>")
        )

    state: State = "translated" if translation and translation.text.strip() else "empty"
    gone = translation and _REASONS.get(translation.attributes.get("type", "")) == "obsolete"
    return Unit(line, texts, write, "locked" if gone or not text.strip() else state)


def open_document(file: TextFile, sides: Sides) -> Document:
    root, line_of = parse_xml(file), LineCounter(file.text)
    source_tag, target_tag = (root.attributes.get(name, "") for name in ("sourcelanguage", "language"))
    sides.require_direction(source_tag, target_tag, line_of(root.start))
    counts = counts_by_form(usual_plural_forms(sides.languages.target)) or []
    messages = ((message, message.find("source")) for message in root.descendants("message"))
    units = [_unit(message, source, counts, line_of(message.start)) for message, source in messages if source]
    return Document(
        units, [] if target_tag else [root.with_attributes({"language": sides.tags[1].replace("-", "_")})]
    )
