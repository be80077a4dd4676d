"""Termbases in TBX: 2008, with `tig` or `ntig`, and version 3."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element

from termloom_data.formats.documents.inline import segment_text
from termloom_data.formats.io.compression import writing_text
from termloom_data.formats.io.xml import UNDECODABLE, Unit, escaped, read_units
from termloom_data.formats.row import Record, place
from termloom_data.formats.sides import Sides
from termloom_data.glossary.entries import GLOSSARY_FORMAT, REFUSED, VERBATIM, Sense, status_named

ROOTS = ("martif", "tbx")
_LANGUAGES, _TERMS = ("langSet", "langSec"), ("tig", "ntig", "termSec")
_STANDINGS = ("administrativestatus", "normativeauthorization", "usagestatus", "status", "termstatus")
_NOTES = ("definition", "explanation", "note", "usagenote", "descrip", "transfercomment", "comment")
_OWN = "Termloom "
"""It starts the data category that holds what TBX has no place for."""
Facts = list[tuple[str, str]]


class _Term(NamedTuple):
    text: str
    facts: Facts


def _facts(element: Element) -> Iterator[tuple[str, str]]:
    """Each data category at this level, in lower case, with its value."""
    for child in element:
        if child.tag.endswith("Grp"):
            yield from _facts(child)
        elif child.tag not in (*_LANGUAGES, *_TERMS):
            name = child.get("type") or child.tag.rpartition(":")[2]
            yield re.sub(r"^x-|[\W_]", "", name.lower()), segment_text(child)


def _values(facts: Facts, *names: str) -> list[str]:
    return [value for name, value in facts if name in names and value]


def _says(facts: Facts, names: Sequence[str], answers: Sequence[str]) -> bool:
    return any(value.lower() in answers for value in _values(facts, *names))


def _terms(language: Element) -> Iterator[_Term]:
    shared = list(_facts(language))
    for group in (child for child in language if child.tag in _TERMS):
        facts = list(_facts(group))
        for text in _values(facts, "term")[:1]:
            yield _Term(text, facts + shared)


def _status(facts: Facts) -> str:
    named = [status_named(value) for value in _values(facts, *_STANDINGS)]
    if _says(facts, ["forbidden"], ["true", "yes"]):
        return "forbidden"
    unchecked = "mined" in map(status_named, _values(facts, "processstatus")) and "approved" not in named
    return next((own for own in (*REFUSED, "mined") if own in named), "mined" if unchecked else "approved")


def _is_verbatim(facts: Facts) -> bool:
    return (
        _says(facts, ["translationneeded", "translationnote", "translatable", "translate"], ["no", "false"])
        or _says(facts, ["donottranslate", "dnt", "nontranslatable"], ["yes", "true", "1"])
        or VERBATIM in map(status_named, _values(facts, *_STANDINGS, *_NOTES))
    )


def _own_fields(facts: Facts) -> dict[str, str]:
    for value in _values(facts, "applicationsubset"):
        try:
            if value.startswith(_OWN):
                return {name: str(own) for name, own in json.loads(value.removeprefix(_OWN)).items()}
        except (ValueError, AttributeError, RecursionError):
            continue
    return {}


def _fields(source: _Term, target: _Term, entry: Facts, context_side: str) -> dict[str, str]:
    """A deprecated source term may still turn up in a text, so only the target's standing counts."""
    every, own = [*entry, *source.facts, *target.facts], _own_fields(entry)
    status = _status(target.facts + entry)
    fields = {name: own[name] for name in ("kind", "count", "score", "format") if name in own} | {
        "source": source.text,
        "target": target.text,
        "status": "rejected" if status == "forbidden" and own.get("status") == "rejected" else status,
        "dnt": "yes" * (len({source.text, target.text} - {""}) == 1 and _is_verbatim(every)),
        "pos": "".join(_values([*source.facts, *target.facts, *entry], "partofspeech", "pos")[:1]),
        "note": " | ".join(dict.fromkeys(_values(every, *_NOTES))),
    }
    for side, term in (("source", source), ("target", target)):
        fields[f"example_{side}"] = "".join(_values(term.facts + entry * (side == context_side), "context")[:1])
    return fields


def _preference(term: _Term) -> tuple[bool, bool]:
    preferred = any(value.lower().startswith("preferred") for value in _values(term.facts, *_STANDINGS))
    return _status(term.facts) in REFUSED, not preferred


def _records(unit: Unit, sides: Sides) -> Iterator[Record]:
    languages = [child for child in unit.element if child.tag in _LANGUAGES]
    tags = [own.get("xml:lang") or own.get("lang") or "" for own in languages]
    found = sides.pick(tags, place(sides.path, unit.line))
    sources, targets = ([term for at in own for term in _terms(languages[at])] for own in found)
    entry = list(_facts(unit.element))
    for flag in unit.element.get("weblate-flags", "").split(","):
        entry.append(("status", flag.strip()))
    context_side = "target" if sides.is_target(unit.inherited.get("xml:lang", "")) else "source"
    for source in sources or [_Term("", [])]:
        for target in sorted(targets, key=_preference) or [_Term("", [])]:
            fields = _fields(source, target, entry, context_side)
            undecodable = UNDECODABLE in source.text + target.text
            yield unit.line, tuple(fields), list(fields.values()), "undecodable" if undecodable else None


def tbx_records(sides: Sides, plain: Sequence[str] | None) -> Iterator[Record]:
    """Every source term of a concept with every target term, the preferred one first."""
    expected = "A termbase in XML must be TBX. Export it as that."
    for unit in read_units(sides, ROOTS, ("termEntry", "conceptEntry"), expected):
        yield from _records(unit, sides)
    sides.require_pair()


def _element(name: str, kind: str, text: str) -> list[str]:
    return [f'<{name} type="{kind}">{escaped(text)}</{name}>'] if text else []


def _entry(number: int, sense: Sense, tags: tuple[str, str], best: bool) -> Iterator[str]:
    standing = "deprecated" if sense.status in REFUSED else "preferred" if best else "admitted"
    judged = _element("termNote", "administrativeStatus", f"{standing}Term-admn-sts")
    if sense.status == "mined":
        judged = _element("termNote", "processStatus", "unprocessed")
    own = {name: getattr(sense, name) for name in ("status", "kind", "count", "score")}
    yield f'<termEntry id="c{number}">'
    for line in (
        *_element("admin", "applicationSubset", _OWN + json.dumps(own | {"format": GLOSSARY_FORMAT})),
        *_element("descrip", "Translation needed", "No" * (sense.kind == VERBATIM)),
        *[f"<note>{escaped(sense.note)}</note>"] * bool(sense.note),
    ):
        yield f"  {line}"
    for tag, term, example, notes in (
        (tags[0], sense.source, sense.example_source, []),
        (tags[1], sense.target, sense.example_target, judged),
    ):
        facts = [
            *_element("termNote", "partOfSpeech", sense.pos),
            *notes,
            *_element("descrip", "context", example),
        ]
        yield from (f'  <langSet xml:lang="{tag}">', "    <tig>", f"      <term>{escaped(term)}</term>")
        yield from (*(f"      {line}" for line in facts), "    </tig>", "  </langSet>")
    yield "</termEntry>"


def write_tbx(path: Path, senses: Iterable[Sense], tags: tuple[str, str]) -> None:
    """TBX 2008 with `tig`, which the most tools import. Each sense is a concept."""
    settled = set()
    with writing_text(path) as file:
        file.write(
            '<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE martif SYSTEM "TBXcoreStructV02.dtd">\n'
            f'<martif type="TBX" xml:lang="{tags[0]}">\n  <martifHeader>\n'
            "    <fileDesc><sourceDesc><p>Termloom</p></sourceDesc></fileDesc>\n"
            '    <encodingDesc><p type="XCSURI">TBXXCSV02.xcs</p></encodingDesc>\n'
            "  </martifHeader>\n  <text>\n    <body>\n"
        )
        for number, sense in enumerate(senses, 1):
            file.writelines(f"      {line}\n" for line in _entry(number, sense, tags, sense.source not in settled))
            if sense.status == "approved":
                settled.add(sense.source)
        file.write("    </body>\n  </text>\n</martif>\n")
