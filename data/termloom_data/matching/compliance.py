"""Whether a translation keeps to its sentence's terms. Translating and checking share this."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from termloom_data.matching.demand import Demand
from termloom_data.matching.excuses import Excuses
from termloom_data.matching.matcher import matcher_of
from termloom_data.matching.renderings import Rendering, renderings
from termloom_data.matching.usage import settle
from termloom_data.text.languages import Languages
from termloom_data.text.placeholders import protected_set
from termloom_data.text.spans import SpanSet


class Met(NamedTuple):
    """One of a term's translations, and where it stands."""

    sense: str
    place: Rendering


class Compliance(NamedTuple):
    """How a translation keeps to the demands of its sentence."""

    met: list[Met | None]
    """For each demand, the place that meets it."""
    forbidden: list[tuple[int, Met]]
    """Each forbidden translation that is written, after its demand's index."""
    taken: list[Rendering]
    """The places of all that was found."""
    excused: frozenset[int] = frozenset()
    """The demands that aren't met, and that the translation shows not to be owed."""

    def surplus(self, translation: str, demands: Sequence[Demand]) -> int:
        """Return how much more often the terms are written, just as they are listed, than the source has them."""
        targets = {demand.term.target for demand in demands if demand.binding and demand.term.target}
        if not targets:
            return 0
        taken = SpanSet(self.taken)
        return sum(not taken.overlaps(match[:2]) for match in matcher_of(*sorted(targets)).find(translation))

    def missing(self, demands: Sequence[Demand]) -> set[int]:
        """Return the indices of the demands whose term is owed or hinted at, and is not there."""
        if all(self.met):
            return set()
        return {i for i, met in enumerate(self.met) if not met and demands[i].term.target} - self.excused


def _shares_a_word(index: int, demands: Sequence[Demand], met: Sequence[Met | None]) -> bool:
    """Return whether another term right beside this one is met by one of its senses, as in `release version`."""
    demand = demands[index]
    return any(
        (found := met[other])
        and demand.span
        and (span := demands[other].span)
        and max(span[0] - demand.span[1], demand.span[0] - span[1]) <= 1
        and demands[other].entry != demand.entry
        and found.sense in demand.term.senses
        for other in (index - 1, index + 1)
        if 0 <= other < len(demands)
    )


def check_compliance(
    translation: str, demands: Sequence[Demand], language: str, strict: bool = False
) -> Compliance:
    """Find the place in the translation that meets each demand, and any forbidden translations.

    Each occurrence in the source needs a separate place, in any of its senses, and a longer term chooses first. A
    term with no place in the source may share one, as `space` does with `space management`. With `strict`,
    which is for a translation that can still be forced, nothing excuses a term that was given for the sentence.
    """
    if not demands:
        return Compliance([], [], [])
    protected = protected_set(translation)

    def places(sense: str, as_listed: bool = False, verbatim: bool = False) -> Iterator[Rendering]:
        # After a term that stays verbatim an ending may follow, and a heading may have it in capitals.
        for place in renderings(translation, sense, language, as_listed):
            if not protected.cuts(place.start, place.end) and (
                not verbatim or translation.startswith((sense, sense.upper()), place.start)
            ):
                yield place

    met: list[Met | None] = [None] * len(demands)
    taken, used = list[Rendering](), SpanSet()
    unseen: dict[tuple[str, bool, bool], Iterator[Rendering]] = {}

    def free_places(*search: *tuple[str, bool, bool]) -> Iterator[Rendering]:
        # A place never comes free again, so each occurrence of a term goes on where the last one stopped.
        return (place for place in unseen.setdefault(search, places(*search)) if not used.overlaps(place))

    for index, demand in sorted(
        enumerate(demands),
        key=lambda pair: (not pair[1].binding, -len(pair[1].term.target), bool(pair[1].usage), pair[1].in_doubt),
    ):
        free = (
            Met(sense, place)
            for as_listed in (True, False)
            for sense in filter(None, demand.term.senses)
            for place in (free_places if demand.span else places)(sense, as_listed, demand.verbatim)
        )
        if first := next(free, None):
            met[index] = first
            taken.append(first.place._replace(end=first.place.start + 1) if first.place.apart else first.place)
            used.add(taken[-1])
    forbidden, sought = [], set[str]()
    for index, demand in enumerate(demands):
        for word in demand.forbidden:
            for place in () if word in sought else places(word):
                # Another term may need that very word, and an approved phrase may hold it.
                if not used.holds(place):
                    forbidden.append((index, Met(word, place)))
                    taken.append(place)
                    used.add(place)
            sought.add(word)
    excuses = Excuses(translation, language, taken)
    excused = (
        index
        for index, demand in enumerate(demands)
        if not met[index]
        and not (strict and demand.usage and demand.usage.given)
        and (excuses.cover(demand) or _shares_a_word(index, demands, met))
    )
    return Compliance(met, forbidden, taken, frozenset(excused))


def audit_terms(
    pairs: Sequence[tuple[str, str, Sequence[Demand]]], languages: Languages
) -> list[tuple[Sequence[Demand], Compliance]]:
    """Return for each source, translation and demands what is truly demanded, and how that is kept.

    A translation that has all its terms is right however the source uses them, so only the others are tagged.
    """
    results = [(demands, check_compliance(target, demands, languages.target)) for _, target, demands in pairs]
    faulty = [
        number
        for number, (demands, compliance) in enumerate(results)
        if any(demands[index].binding for index in compliance.missing(demands))
    ]
    settled = settle([pairs[number][::2] for number in faulty], languages)
    for number, demands in zip(faulty, settled, strict=True):
        results[number] = demands, check_compliance(pairs[number][1], demands, languages.target)
    return results


def respell(translation: str, met: Sequence[Met | None]) -> str:
    """Give each term the capitals that it is listed with, as in `iPhone`. A heading in capitals stays as it is."""
    characters, in_capitals = list(translation), translation.isupper()
    for sense, (start, end, _) in filter(None, met):
        written = "".join(characters[start:end])
        whole_word = not translation[start - 1 : start].isalpha() and len(written) == len(sense)
        if whole_word and written.lower() == sense.lower() and not sense.islower() and not in_capitals:
            characters[start:end] = (written[0] if sense.split()[0].islower() else sense[0]) + sense[1:]
    return "".join(characters)
