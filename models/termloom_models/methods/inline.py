"""Terms written into the input, each after its source term (Dinu et al.). It suits a pretrained model.

source: Open the <0> page <1> Seite <2> now
"""

from collections.abc import Sequence

import regex

from termloom_data.terms.matcher import TermMatcher
from termloom_data.terms.term import Term
from termloom_data.text import cuts_placeholder
from termloom_models.methods.method import Prompt
from termloom_models.vocabulary import Vocabulary


def _places(sentence: str, term: Term) -> list[tuple[int, int]]:
    """Where the term stands: where we were told, or as whole words, or as the start of a longer form."""
    if term.start is not None and sentence.startswith(term.source, term.start):
        return [(term.start, term.start + len(term.source))]
    whole = [(match.start, match.end) for match in TermMatcher([term.source]).find(sentence)]
    longer = regex.finditer(rf"(?<!\w){regex.escape(term.source)}\p{{Ll}}*", sentence, regex.IGNORECASE)
    return whole or [found.span() for found in longer if not cuts_placeholder(sentence, *found.span())]


class Inline:
    uses_terms = True
    copies = False

    def write(self, vocabulary: Vocabulary, sentence: str, terms: Sequence[Term]) -> Prompt:
        opening, middle, closing = vocabulary.tags[:3]
        placed: list[tuple[int, int, Term]] = []
        unplaced = []
        for term in sorted(terms, key=lambda term: -len(term.source)):
            free = [
                (start, end, term)
                for start, end in _places(sentence, term)
                if all(end <= taken[0] or taken[1] <= start for taken in placed)
            ]
            placed += free
            if not free:
                unplaced.append(term)

        def piece(start: int, end: int) -> list[int]:
            joined = start > 0 and not sentence[start - 1 : start + 1].count(" ")
            return vocabulary.encode(sentence[start:end].strip(), "source", joined)

        def marked(source: list[int], term: Term) -> list[int]:
            return [opening, *source, middle, *vocabulary.encode(term.target, "target"), closing]

        # A term that the sentence doesn't show is still required, so it goes in front.
        ids = [id_ for term in unplaced for id_ in marked(vocabulary.encode(term.source, "source"), term)]
        done = 0
        for start, end, term in sorted(placed, key=lambda place: place[0]):
            ids += [*piece(done, start), *marked(piece(start, end), term)]
            done = end
        return Prompt(tuple(vocabulary.frame(ids + piece(done, len(sentence)))))
