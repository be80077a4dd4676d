"""A plain Transformer, which never sees the terms."""

from collections.abc import Sequence

from termloom_data.glossary.term import Term
from termloom_models.methods.method import Method, Prompt
from termloom_models.vocab.vocabulary import Vocabulary


class Baseline(Method):
    uses_terms = False
    learns_to_obey = False

    def write(self, vocabulary: Vocabulary, sentence: str, terms: Sequence[Term]) -> Prompt:
        return Prompt(tuple(vocabulary.frame(vocabulary.encode(sentence, "source"))))
