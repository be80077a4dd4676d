"""The finding `placeholder`: a placeholder or an inline code that is lost, added or out of order."""

import re
from collections.abc import Iterator, Mapping, Sequence

from termloom_data.audit.finding import AuditedPair, Finding, quoted
from termloom_data.formats.documents.codes import OPTIONAL_CODE
from termloom_data.text.damage import Damage, numbered_like, placeholder_damage
from termloom_data.text.dialects.dialect import as_written
from termloom_data.text.placeholders import is_printf, protected_spans
from termloom_data.text.plurals import count_placeholder, plural_counts

_ARGUMENT = re.compile(r"\{\s*+(\w++)\s*+(?:,\s*+number\b[^{}]*+)?\}")
_PADDED = re.compile(r"%(\d+\$)?(?:-?[1-9]\d*(?=[sdiu]\b))?(0?\d*[sdiuxX])\b")
_SITE = re.compile(r"https?://(?:[\w-]+\.)*?([\w-]+)\.[a-z]+(?:[/?#\"]|$)")


def findings_of_damage(lost: Sequence[str], added: Sequence[str], misplaced: Sequence[str]) -> Iterator[Finding]:
    for part in map(as_written, lost):
        yield Finding.of("placeholder", f'"{part}" is missing or changed', part, [part])
    for part in map(as_written, added):
        why = (
            "is read as quoted, so double its apostrophe"
            if part[0] == "'"
            else "is not in the source, or not as often"
        )
        yield Finding.of("placeholder", f'"{part}" {why}', found=part)
    if misplaced:
        yield Finding.of("placeholder", f"the order must be {quoted(misplaced, ', ')}", expected=misplaced)


def _by_type(text: str) -> str:
    """Return a text whose printf placeholders have no width, and one letter for each type."""
    return _PADDED.sub(lambda part: f"%{part[1] or ''}{part[2].replace('i', 'd').lower()}", text)


def _damage(source: str, target: str, pair: AuditedPair) -> Damage:
    def compared(text: str) -> str:
        text = OPTIONAL_CODE.sub("", text) if "<" in text else text
        return (
            _ARGUMENT.sub(lambda found: " " if found[1] in pair.counts else found[0], text)
            if pair.counts
            else text
        )

    source, target = pair.dialect.compared(compared(source), compared(target))
    if not protected_spans(source) and not protected_spans(target):
        return Damage([], [], [])
    damage = placeholder_damage(numbered_like(source, target), numbered_like(target, source), strict=False)
    if damage.lost and damage.added:
        if not any(placeholder_damage(_by_type(source), _by_type(target), strict=False)):
            return Damage([], [], [])
        damage = _without_localised(damage, pair.languages.target)
    if pair.dialect.has_emphasis and damage.added:
        damage = damage._replace(added=[part for part in damage.added if part.strip("*_") and part[0] != "`"])
    if pair.details.has_printf:
        return damage
    return Damage(*([part for part in parts if not is_printf(part)] for parts in damage))


def _count(sources: Mapping[str, str], pair: AuditedPair) -> str | None:
    return (count := count_placeholder(sources)) and pair.dialect.compared(count, count)[0]


def _without_localised(damage: Damage, language: str) -> Damage:
    """Leave out an address that is replaced by one of the same site which names the target language."""

    def site(part: str) -> str | None:
        return found[1] if (found := _SITE.search(part)) else None

    naming = [part for part in damage.added if re.search(rf"(?i)[/.=_-]{language}\b", part)]
    sites = {*map(site, naming)} & {*map(site, damage.lost)} - {None}
    lost = [part for part in damage.lost if site(part) not in sites]
    return damage._replace(lost=lost, added=[p for p in damage.added if p not in naming or site(p) not in sites])


def placeholder_findings(pair: AuditedPair) -> Iterator[Finding]:
    """Compare the placeholders. Any form of a plural may have the count, and one for one count may lack it."""
    (lost, added, misplaced), form = _damage(pair.source, pair.target, pair), pair.details.form
    sources = {name: pair.dialect.read(text) for name, text in form.sources.items()} if form else {}
    if form and (lost or added):
        for other in sources.values():
            added_there = set(_damage(other, pair.target, pair).added)
            added = [part for part in added if part in added_there]
        count = _count(sources, pair) if form.for_one_count else None
        is_extra = form.category == "zero" and "zero" not in {*sources, *plural_counts(pair.languages.target)}
        lost = [part for part in lost if part != count and not is_extra]
    yield from findings_of_damage(lost, added, misplaced)
    if form and not lost and not form.for_one_count:
        served = [count for count in plural_counts(pair.languages.target).get(form.category, ()) if count > 1]
        count = _count(sources, pair) if served and form.category == "one" else None
        if count and count in _damage(sources["other"], pair.target, pair).lost:
            shown = as_written(count)
            yield Finding.of("placeholder", f'this form is also for {served[0]}, and so needs "{shown}"', shown)
    if pair.counts:
        unshown = set(_ARGUMENT.findall(pair.source)) - set(_ARGUMENT.findall(pair.target))
        for name, selector in pair.counts.items():
            if selector and name in unshown:
                yield Finding.of("placeholder", f'the branch "{selector}" of "{name}" lacks the count')
