"""Whether a translation keeps to its sentence's terms. Translating and checking share this."""

from collections.abc import Sequence
from typing import NamedTuple

from termloom_data.matching.index import Demand
from termloom_data.matching.matcher import TermMatcher
from termloom_data.matching.renderings import Rendering, renderings
from termloom_data.text.placeholders import protected_spans
from termloom_data.text.spans import cuts, overlaps


class Met(NamedTuple):
    sense: str
    place: Rendering


class Compliance(NamedTuple):
    met: list[Met | None]
    """For each demand, the place that is its own."""
    forbidden: list[tuple[int, Met]]
    """Each forbidden translation that stands there, after its demand's index."""
    surplus: int
    """How much more often the terms stand there than in the source, as they are listed."""


def _places(translation: str, demand: Demand, sense: str, language: str, as_listed: bool) -> list[Rendering]:
    protected = protected_spans(translation)
    found = [
        own
        for own in renderings(translation, sense, language, as_listed)
        if not cuts(own.start, own.end, protected)
    ]
    if demand.verbatim:  # An ending may follow, and a heading may be in capitals.
        return [own for own in found if translation.startswith((sense, sense.upper()), own.start)]
    return found


def check_compliance(translation: str, demands: Sequence[Demand], language: str) -> Compliance:
    """Each occurrence in the source needs a place of its own, in any of its senses. A longer term goes first.

    A term with no place in the source may share one, as `space` does with `space management`.
    """
    met: list[Met | None] = [None] * len(demands)
    for index in sorted(
        range(len(demands)), key=lambda at: (not demands[at].binding, -len(demands[at].term.target))
    ):
        demand = demands[index]
        taken = [own.place for own in met if own] if demand.span else []
        found = (
            Met(sense, place)
            for as_listed in (True, False)
            for sense in filter(None, demand.term.senses)
            for place in _places(translation, demand, sense, language, as_listed)
            if not overlaps(place, taken)
        )
        met[index] = next(found, None)
    taken, forbidden = [own.place for own in met if own], []
    for index, demand in enumerate(demands):
        for word in demand.forbidden:
            for place in _places(translation, demand._replace(verbatim=False), word, language, as_listed=False):
                # Another term may be owed that very word, and an approved phrase may hold it.
                if not any(own.start <= place.start and place.end <= own.end for own in taken):
                    forbidden.append((index, Met(word, place)))
                    taken.append(place)
    targets = {own.term.target for own in demands if own.binding and own.term.target}
    surplus = sum(not overlaps(match[:2], taken) for match in TermMatcher(targets).find(translation))
    return Compliance(met, forbidden, surplus)


def respell(translation: str, met: Sequence[Met | None]) -> str:
    """Give each term the capitals that it is listed with: `iPhone`, a German noun. A heading keeps its own."""
    for sense, (start, end, _) in filter(None, met):
        seen = translation[start:end]
        whole = not translation[:start][-1:].isalpha() and len(seen) == len(sense)
        if whole and seen.lower() == sense.lower() and not sense.islower() and not translation.isupper():
            first = seen[0] if sense.split()[0].islower() else sense[0]
            translation = translation[:start] + first + sense[1:] + translation[end:]
    return translation
