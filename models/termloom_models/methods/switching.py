"""D-LCNMT's baselines that write all of a term's senses into the source (section 4.3).

code-switch: Der dog [SEP] hound bellt
TermMind:    Der <S> MASK <C> dog [SEP] hound </C> bellt
"""

from collections.abc import Sequence

from termloom_data.glossary.term import Term
from termloom_models.methods.method import MOST_SENSES, Method, Prompt
from termloom_models.methods.placing import splice
from termloom_models.vocab.vocabulary import DIVIDER, MASK, OPENING, SEPARATOR, TERM_START, Vocabulary


class CodeSwitch(Method):
    marks_places = True
    takes_senses = True
    learns_to_obey = False
    learns_from = "constraints"

    def mark(self, vocabulary: Vocabulary, source: list[int], term: Term) -> list[int]:
        """What stands in the place of a term's subwords."""
        senses = (vocabulary.encode(sense, "target") for sense in term.senses[:MOST_SENSES])
        return [id_ for ids in senses for id_ in (vocabulary.tags[SEPARATOR], *ids)][1:]

    def write(self, vocabulary: Vocabulary, sentence: str, terms: Sequence[Term]) -> Prompt:
        return Prompt(splice(vocabulary, sentence, terms, lambda ids, term: self.mark(vocabulary, ids, term)))


class TermMind(CodeSwitch):
    def mark(self, vocabulary: Vocabulary, source: list[int], term: Term) -> list[int]:
        start, mask, opening, closing = (vocabulary.tags[tag] for tag in (TERM_START, MASK, OPENING, DIVIDER))
        return [start, *[mask] * len(source), opening, *super().mark(vocabulary, source, term), closing]
