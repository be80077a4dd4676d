"""The finding `inconsistent`: a term that has one sense here, and another in most places of the corpus."""

from collections import defaultdict
from collections.abc import Iterator

from termloom_data.audit.finding import AuditedPair, Finding
from termloom_data.formats.segment import Segment
from termloom_data.matching.usage import listed_parts_of_speech
from termloom_data.morphology.features import VERB
from termloom_data.text.tokens import term_key


class SenseUses:
    """The places where each sense of a term is used."""

    def __init__(self) -> None:
        self._seen: dict[object, dict[str, list[tuple[Segment, str, str]]]] = defaultdict(
            lambda: defaultdict(list)
        )

    def add(self, segment: Segment, pair: AuditedPair) -> None:
        for demand, met in zip(pair.demands, pair.compliance.met, strict=True):
            if met and demand.term.alternatives:
                # A noun's translation and a verb's are no rivals.
                as_verb = listed_parts_of_speech(demand.row(met.sense), pair.languages) == {VERB}
                written = pair.target_words[met.place.start : met.place.end]
                self._seen[term_key(demand.entry), as_verb][met.sense].append(
                    (segment, demand.term.source, written)
                )

    def findings(self) -> Iterator[Finding]:
        for senses in self._seen.values():
            usual = max(senses, key=lambda sense: len(senses[sense]))
            share = f"{len(senses[usual]):,} of {sum(map(len, senses.values())):,}"
            for sense in (other for other in senses if other != usual):
                for segment, term, written in senses[sense]:
                    message = f'"{term}" is "{sense}" here, and "{usual}" in {share} places'
                    yield Finding.of("inconsistent", message, term, [usual], written).at(segment)
