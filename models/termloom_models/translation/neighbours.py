"""The text around a message or a sentence, which a language model is shown."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from typing import NamedTuple, Self

from termloom_data.morphology import morphology_of
from termloom_data.text.sentences import sentence_spans
from termloom_data.text.spans import Span
from termloom_models.translation.llm.settings import MOST_NEIGHBOURS


class Neighbours(NamedTuple):
    """The texts before and after a text, each in the order of reading."""

    before: tuple[str, ...] = ()
    after: tuple[str, ...] = ()

    def around(self, texts: Sequence[str], index: int) -> Self:
        """Return the neighbours of one of the texts, which all stand between these neighbours."""
        before = (*self.before, *texts[max(index - MOST_NEIGHBOURS, 0) : index])
        after = (*texts[index + 1 : index + 1 + MOST_NEIGHBOURS], *self.after)
        return type(self)(before[-MOST_NEIGHBOURS:], after[:MOST_NEIGHBOURS])


NO_NEIGHBOURS = Neighbours()


def sentence_neighbours(
    line: str, outer: Neighbours, spans: Sequence[Span], count: int, language: str
) -> list[Neighbours]:
    """Return `count` sentences from each side of each span of a line. `outer` has the lines around that line."""

    def split(text: str) -> list[Span]:
        return sentence_spans(text, morphology_of(language), [], lambda span: True)

    def sentences_of(texts: Iterable[str]) -> list[str]:
        return [text[start:end] for text in texts for start, end in split(text)]

    inner, before = split(line), sentences_of(outer.before)
    sentences = [*before, *(line[start:end] for start, end in inner), *sentences_of(outer.after)]
    found = []
    for start, end in spans:
        first = len(before) + bisect_right(inner, start, key=lambda span: span[1])
        last = len(before) + bisect_left(inner, end, key=lambda span: span[0])
        found.append(
            Neighbours(tuple(sentences[max(first - count, 0) : first]), tuple(sentences[last : last + count]))
        )
    return found
