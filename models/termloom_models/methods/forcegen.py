"""ForceGen (VARCO-MT section 4.2 and table 2): the decoder is forced to write the terms first.

    source: 郝仁 <C> Hao Ren </C> 好人 <C> good man </C> 郝仁是一个好人
    target: Hao Ren <C> good man </C> Hao Ren is a good man

The paper shows one term. With several, `<C>` parts them in the target, so that `</C>` always means
that the sentence starts.
"""

from collections.abc import Sequence

from termloom_data.glossary.term import Term
from termloom_models.methods.method import Method, Prompt
from termloom_models.vocab.vocabulary import DIVIDER, OPENING, Vocabulary


class ForceGen(Method):
    network = "pointer"
    divided = (True, True)

    def write(self, vocabulary: Vocabulary, sentence: str, terms: Sequence[Term]) -> Prompt:
        opening, closing = vocabulary.tags[OPENING], vocabulary.tags[DIVIDER]
        source: list[int] = []
        prefix: list[int] = []
        for term, translation in dict.fromkeys((term.source, term.target) for term in terms):
            ids = vocabulary.encode(translation, "target")
            source += [*vocabulary.encode(term, "source"), opening, *ids, closing]
            prefix += [*ids, opening]
        source += vocabulary.encode(sentence, "source")
        return Prompt(tuple(vocabulary.frame(source)), (*prefix[:-1], closing))


class Copy(ForceGen):
    """Table 3's middle row: ForceGen's input and copy mechanism, with nothing forced."""

    divided = (True, False)

    def write(self, vocabulary: Vocabulary, sentence: str, terms: Sequence[Term]) -> Prompt:
        return Prompt(super().write(vocabulary, sentence, terms).source)
