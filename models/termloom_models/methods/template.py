"""The template method (Wang et al.). Each side has three fields: constraints, template, fragments.

    source: [C0] Ball [C1] Hund [SEP] [S0] [C0] [S1] [C1] [S2] [SEP] [S0] Den [S1] holt der [S2] .
    target: [C0] ball [C1] dog [SEP] [T0] [C1] [T1] [C0] [T2] [SEP] [T0] The [T1] fetches the [T2] .

The target's first field is forced, and a grammar limits the search in the other two.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import regex

from termloom_data.glossary.term import Term
from termloom_models.methods.grammar import Options
from termloom_models.methods.method import GIVEN, EncodedExample, Method, Prompt
from termloom_models.methods.placing import encode_around, encode_span, find_in_source, find_in_target
from termloom_models.vocab.vocabulary import DIVIDER, FIRST_SLOT, MOST_SLOTS, SEPARATOR, Vocabulary

_NO_SPACE_AFTER = regex.compile(r"""(?:[\p{Ps}„‚¿¡]|(?:^|\s)["'“‘]|\S[-/])$""")
"""The end of a text that the next word follows with no space, such as an opening bracket."""


def _interleave(tags: Sequence[int], parts: Iterable[Sequence[int]]) -> list[int]:
    return [id_ for tag, part in zip(tags, parts, strict=False) for id_ in (tag, *part)]


class _TemplateTags:
    def __init__(self, vocabulary: Vocabulary) -> None:
        tags = vocabulary.tags[FIRST_SLOT:]
        self.slot = tags[:MOST_SLOTS]  # [C0], [C1], ...
        self.source = tags[MOST_SLOTS : 2 * MOST_SLOTS + 1]  # [S0], [S1], ...
        self.target = tags[2 * MOST_SLOTS + 1 :]  # [T0], [T1], ...
        self.first_separator, self.second_separator = vocabulary.tags[SEPARATOR], vocabulary.tags[DIVIDER]

    def constraints(self, phrases: Iterable[Sequence[int]]) -> list[int]:
        return [*_interleave(self.slot, phrases), self.first_separator]

    def sentence(self, side: Sequence[int], order: Iterable[int], fragments: Sequence[Sequence[int]]) -> list[int]:
        """Return the second and third fields, with the slots in this order. `side` is `source` or `target`."""
        template = _interleave(side, [*([self.slot[number]] for number in order), []])
        return [*template, self.second_separator, *_interleave(side, fragments)]


@dataclass(frozen=True)
class TemplateGrammar:
    """The rule that each slot stands once in the template, and each fragment's tag once and in order."""

    tags: _TemplateTags
    slots: int
    end: int

    def options(self, written: Sequence[int]) -> Options:
        tags, length = self.tags, len(written)
        text_start = 2 * self.slots + 3  # After the template, [SEP] and [T0].
        if length < text_start - 2:
            unused = [tag for tag in tags.slot[: self.slots] if tag not in written]
            return Options(unused if length % 2 else [tags.target[length // 2]])
        if length < text_start:
            return Options([tags.second_separator if length == text_start - 2 else tags.target[0]])
        next_fragment = 1 + sum(token in tags.target for token in written[text_start:])
        if next_fragment <= self.slots:
            closing = [tags.target[next_fragment]]
        else:
            closing = [self.end] if self.slots or length > text_start else []
        return Options(closing, text=True, after_term=length > text_start and written[-1] in tags.target)


class Template(Method):
    def write(self, vocabulary: Vocabulary, sentence: str, terms: Sequence[Term]) -> Prompt:
        """Give each term a slot. A term that gets none is left to the constrained search."""
        tags = _TemplateTags(vocabulary)
        placed, unplaced = find_in_source(sentence, terms)
        placed, others = placed[: self.slots], [place.term for place in placed[self.slots :]]
        source = tags.constraints(
            encode_span(vocabulary, sentence, start, end, "source") for start, end, _ in placed
        )
        source += tags.sentence(
            tags.source, range(len(placed)), encode_around(vocabulary, sentence, placed, "source")
        )
        slots = tuple(place.term.target for place in placed)
        prefix = tags.constraints(vocabulary.encode(slot, "target") for slot in slots)
        # A term inside a longer one needs nothing more, if its translation is inside that one's too.
        others += [term for term in unplaced if not any(term.target in slot for slot in slots)]
        required = tuple(term.target for term in others)
        return Prompt(tuple(vocabulary.frame(source)), tuple(prefix), slots=slots, required=required)

    def example(self, vocabulary: Vocabulary, sentence: str, target: str, terms: Sequence[Term]) -> EncodedExample:
        """Encode a training pair with those of its terms that stand on both sides."""
        source_places = find_in_source(sentence, terms)[0][: self.slots]
        exact = [Term(sentence[start:end], term.target, start=start) for start, end, term in source_places]
        places = find_in_target(sentence, target, exact)
        kept = [term for term in exact if any(place.term == term for place in places)]
        prompt, tags = self.write(vocabulary, sentence, kept), _TemplateTags(vocabulary)
        order = [kept.index(place.term) for place in places]
        rest = tags.sentence(tags.target, order, encode_around(vocabulary, target, places, "target"))
        return EncodedExample(
            prompt.source, [*prompt.prefix, *rest, vocabulary.end], roles=[GIVEN] * len(prompt.prefix)
        )

    def grammar(self, vocabulary: Vocabulary, prompt: Prompt) -> TemplateGrammar:
        return TemplateGrammar(_TemplateTags(vocabulary), len(prompt.slots), vocabulary.end)

    def read(self, vocabulary: Vocabulary, prompt: Prompt, ids: Sequence[int]) -> str:
        tags, text_start = _TemplateTags(vocabulary), 2 * len(prompt.slots) + 3
        terms = (prompt.slots[tags.slot.index(tag)] for tag in ids[1 : text_start - 2 : 2])
        text: list[int] = []
        for id_ in ids[text_start:]:
            if id_ in tags.target:
                joined = bool(_NO_SPACE_AFTER.search(vocabulary.decode(text[-8:])))
                text += vocabulary.encode(next(terms), "target", joined)
            else:
                text.append(id_)
        return vocabulary.decode(text)
