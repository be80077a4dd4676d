"""From a term's tallies to its rows in a glossary."""

from collections.abc import Mapping, Sequence

from termloom_data.glossary.entries import Sense
from termloom_data.mining.senses import Tally
from termloom_data.morphology import morphology_of
from termloom_data.morphology.plain import WORDS

Example = tuple[str, str]
Examples = Sequence[Example] | Mapping[int, Example]
"""By the numbers of their pairs."""


def is_plain(term: str, language: str) -> bool:
    """Whether its last word is a base form."""
    return not any(morphology_of(language).inflection(word) for word in WORDS.findall(term)[-1:])


def _example(term: str, translation: str, tally: Tally, examples: Examples) -> Example:
    """The best has both as the entry spells them, firmly linked, in a clause's worth of context."""

    def rank(place: int) -> tuple[object, ...]:
        sighting, pair = tally.seen[place]
        spelled = (sighting.term.lower() != term.lower()) + (sighting.translation.lower() != translation.lower())
        context = len(examples[pair][0].encode()) - len(term.encode())
        return spelled, sighting.weight < 0.5, abs(context - 40), examples[pair]

    return examples[tally.seen[min(range(len(tally.seen)), key=rank)][1]]


def make_senses(
    term: str,
    plain: bool,
    tallies: Sequence[Tally],
    examples: Examples,
    language: str,
    kind: str,
    score: float,
) -> list[Sense]:
    """`plain` says that the term is a base form, and `language` is that of its translations."""
    senses = []
    for own in tallies:
        translation = own.spelling(term, plain, language)
        example = _example(term, translation, own, examples)
        senses.append(Sense(term, translation, "mined", kind, own.count, score, *example))
    return senses
