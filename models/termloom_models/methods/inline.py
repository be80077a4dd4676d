"""Terms written into the input, each after its source term (Dinu et al.). It suits a pretrained model.

source: Open the <0> page <1> Seite <2> now
"""

from collections.abc import Sequence

from termloom_data.glossary.term import Term
from termloom_models.methods.method import Encoded, Method, Prompt
from termloom_models.methods.placing import splice
from termloom_models.vocab.vocabulary import Vocabulary


class Inline(Method):
    marks_places = True

    def write(self, vocabulary: Vocabulary, sentence: str, terms: Sequence[Term]) -> Prompt:
        opening, middle, closing = vocabulary.tags[:3]

        def marked(source: list[int], term: Term) -> list[int]:
            return [opening, *source, middle, *vocabulary.encode(term.target, "target"), closing]

        return Prompt(splice(vocabulary, sentence, terms, marked))

    def example(self, vocabulary: Vocabulary, sentence: str, target: str, terms: Sequence[Term]) -> Encoded:
        """The target is split as a pretrained model is used to."""
        source = self.write(vocabulary, sentence, terms).source
        return Encoded(source, [*vocabulary.encode(target, "target"), vocabulary.end])
