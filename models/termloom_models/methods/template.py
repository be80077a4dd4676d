"""The template method (Wang et al.). Each side has three fields: constraints, template, fragments.

    source: [C0] Ball [C1] Hund [SEP] [S0] [C0] [S1] [C1] [S2] [SEP] [S0] Den [S1] holt der [S2] .
    target: [C0] ball [C1] dog [SEP] [T0] [C1] [T1] [C0] [T2] [SEP] [T0] The [T1] fetches the [T2] .

The target's first field is forced, and a grammar masks the search in the other two.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import regex

from termloom_data.glossary.term import Term
from termloom_models.methods.grammar import Options
from termloom_models.methods.method import GIVEN, Encoded, Method, Prompt
from termloom_models.methods.placing import between, in_source, in_target, piece
from termloom_models.vocab.vocabulary import DIVIDER, FIRST_SLOT, MOST_SLOTS, SEPARATOR, Vocabulary

_LEANS_ON_NEXT = regex.compile(r"""(?:[\p{Ps}„‚¿¡]|(?:^|\s)["'“‘]|\S[-/])$""")
"""Text that a word follows with no space."""


class _Tags(NamedTuple):
    slot: Sequence[int]
    source: Sequence[int]
    target: Sequence[int]
    first_separator: int
    second_separator: int

    @classmethod
    def of(cls, vocabulary: Vocabulary) -> Self:
        own = vocabulary.tags[FIRST_SLOT:]
        slot, source, target = own[:MOST_SLOTS], own[MOST_SLOTS : 2 * MOST_SLOTS + 1], own[2 * MOST_SLOTS + 1 :]
        return cls(slot, source, target, vocabulary.tags[SEPARATOR], vocabulary.tags[DIVIDER])

    def constraints(self, phrases: Iterable[Sequence[int]]) -> list[int]:
        return [*_tagged(self.slot, phrases), self.first_separator]

    def sentence(self, own: Sequence[int], order: Iterable[int], fragments: Sequence[Sequence[int]]) -> list[int]:
        """The second and third fields."""
        template = _tagged(own, [*([self.slot[number]] for number in order), []])
        return [*template, self.second_separator, *_tagged(own, fragments)]


def _tagged(tags: Sequence[int], parts: Iterable[Sequence[int]]) -> list[int]:
    return [id_ for tag, part in zip(tags, parts, strict=False) for id_ in (tag, *part)]


@dataclass(frozen=True)
class TemplateGrammar:
    """Each slot stands once in the template, and each fragment's tag once, in order."""

    tags: _Tags
    slots: int
    end: int

    def options(self, written: Sequence[int]) -> Options:
        tags, at, head = self.tags, len(written), 2 * self.slots + 3
        if at < head - 2:
            unused = [tag for tag in tags.slot[: self.slots] if tag not in written]
            return Options(unused if at % 2 else [tags.target[at // 2]])
        if at < head:
            return Options([tags.second_separator if at == head - 2 else tags.target[0]])
        following = 1 + sum(token in tags.target for token in written[head:])
        if following <= self.slots:
            closing = [tags.target[following]]
        else:
            closing = [self.end] if self.slots or at > head else []
        return Options(closing, text=True, after_term=at > head and written[-1] in tags.target)


class Template(Method):
    divided = (True, True)
    learns_to_obey = False
    learns_from = "constraints"

    def write(self, vocabulary: Vocabulary, sentence: str, terms: Sequence[Term]) -> Prompt:
        """A term that gets no slot is left to the constrained search."""
        tags, (placed, unplaced) = _Tags.of(vocabulary), in_source(sentence, terms)
        placed, others = placed[: self.slots], [place.term for place in placed[self.slots :]]
        source = tags.constraints(piece(vocabulary, sentence, start, end, "source") for start, end, _ in placed)
        source += tags.sentence(tags.source, range(len(placed)), between(vocabulary, sentence, placed, "source"))
        slots = tuple(place.term.target for place in placed)
        prefix = tags.constraints(vocabulary.encode(slot, "target") for slot in slots)
        # A term inside a longer one is met with it, if its translation is inside that one's too.
        others += [term for term in unplaced if not any(term.target in slot for slot in slots)]
        required = tuple(term.target for term in others)
        return Prompt(tuple(vocabulary.frame(source)), tuple(prefix), slots=slots, required=required)

    def example(self, vocabulary: Vocabulary, sentence: str, target: str, terms: Sequence[Term]) -> Encoded:
        """Of the terms, it takes those that stand on both sides."""
        placed = in_source(sentence, terms)[0][: self.slots]
        exact = [Term(sentence[start:end], term.target, start=start) for start, end, term in placed]
        found = in_target(sentence, target, exact)
        kept = [term for term in exact if any(place.term == term for place in found)]
        prompt, tags = self.write(vocabulary, sentence, kept), _Tags.of(vocabulary)
        order = [kept.index(place.term) for place in found]
        rest = tags.sentence(tags.target, order, between(vocabulary, target, found, "target"))
        return Encoded(prompt.source, [*prompt.prefix, *rest, vocabulary.end], roles=[GIVEN] * len(prompt.prefix))

    def grammar(self, vocabulary: Vocabulary, prompt: Prompt) -> TemplateGrammar:
        return TemplateGrammar(_Tags.of(vocabulary), len(prompt.slots), vocabulary.end)

    def read(self, vocabulary: Vocabulary, prompt: Prompt, ids: Sequence[int]) -> str:
        tags, head = _Tags.of(vocabulary), 2 * len(prompt.slots) + 3
        terms = (prompt.slots[tags.slot.index(tag)] for tag in ids[1 : head - 2 : 2])
        text: list[int] = []
        for id_ in ids[head:]:
            if id_ in tags.target:
                joined = bool(_LEANS_ON_NEXT.search(vocabulary.decode(text[-8:])))
                text += vocabulary.encode(next(terms), "target", joined)
            else:
                text.append(id_)
        return vocabulary.decode(text)
