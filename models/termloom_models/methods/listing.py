"""The methods that give the terms as a list: `郝仁 <C> Hao Ren </C> 好人 <C> good man </C>`."""

from collections.abc import Iterable, Sequence

from termloom_data.glossary.term import Term
from termloom_models.methods.method import MOST_SENSES, Method, Prompt
from termloom_models.vocab.vocabulary import DIVIDER, OPENING, Vocabulary


def _encode_list(vocabulary: Vocabulary, pairs: Iterable[tuple[str, str]]) -> list[int]:
    opening, closing = vocabulary.tags[OPENING], vocabulary.tags[DIVIDER]
    ids: list[int] = []
    for source, target in pairs:
        translation = vocabulary.encode(target, vocabulary.term_side)
        ids += [*vocabulary.encode(source, "source"), opening, *translation, closing]
    return ids


class TermsApart(Method):
    """The input of TSSNMT and VecConstNMT, whose networks read the list apart from the sentence."""

    def write(self, vocabulary: Vocabulary, sentence: str, terms: Sequence[Term]) -> Prompt:
        shown = MOST_SENSES if self.takes_senses else 1
        listed = _encode_list(
            vocabulary, ((term.source, sense) for term in terms for sense in term.senses[:shown])
        )
        return super().write(vocabulary, sentence, terms)._replace(terms=tuple(listed))


class TermsFirst(Method):
    """ForceGen's input (VARCO-MT section 4.2 and table 2), in which the list stands before the sentence.

        source: 郝仁 <C> Hao Ren </C> 好人 <C> good man </C> 郝仁是一个好人
        target: Hao Ren <C> good man </C> Hao Ren is a good man

    If the target is `divided`, the decoder is forced to write the translations first. The paper shows one term.
    With several, `<C>` separates them in the target, so that `</C>` always means that the sentence starts.
    """

    def write(self, vocabulary: Vocabulary, sentence: str, terms: Sequence[Term]) -> Prompt:
        pairs = dict.fromkeys((term.source, term.target) for term in terms)
        source = tuple(vocabulary.frame(_encode_list(vocabulary, pairs) + vocabulary.encode(sentence, "source")))
        if not self.divided[1]:
            return Prompt(source)
        prefix = [
            id_ for _, target in pairs for id_ in (vocabulary.tags[OPENING], *vocabulary.encode(target, "target"))
        ]
        return Prompt(source, (*prefix[1:], vocabulary.tags[DIVIDER]))
