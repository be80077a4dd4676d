"""The methods whose networks read the terms apart from the source: TSSNMT and VecConstNMT.

terms: Hund <C> dog </C> Ball <C> ball </C>
"""

from collections.abc import Sequence

from termloom_data.glossary.term import Term
from termloom_models.methods.method import MOST_SENSES, Method, Prompt
from termloom_models.vocab.vocabulary import DIVIDER, OPENING, Vocabulary


class _Apart(Method):
    def write(self, vocabulary: Vocabulary, sentence: str, terms: Sequence[Term]) -> Prompt:
        opening, closing = vocabulary.tags[OPENING], vocabulary.tags[DIVIDER]
        listed: list[int] = []
        for term in terms:
            source = vocabulary.encode(term.source, "source")
            for sense in term.senses[: MOST_SENSES if self.takes_senses else 1]:
                listed += [*source, opening, *vocabulary.encode(sense, "target"), closing]
        return Prompt(tuple(vocabulary.frame(vocabulary.encode(sentence, "source"))), terms=tuple(listed))


class Tssnmt(_Apart):
    network = "tssnmt"


class VecConst(_Apart):
    network = "vecconst"
    learns_from = "constraints"


class AmbiguousVecConst(VecConst):
    """D-LCNMT's baseline: each sense is a constraint of its own."""

    takes_senses = True
    learns_to_obey = False
