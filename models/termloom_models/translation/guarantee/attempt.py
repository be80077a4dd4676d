"""One way of putting a sentence to a backend, and the audit of each answer."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from types import MappingProxyType
from typing import NamedTuple, Self

import regex

from termloom_data.audit.length import shown_length
from termloom_data.formats.segment import NO_DETAILS, Details
from termloom_data.matching.compliance import Compliance, check_compliance, respell
from termloom_data.matching.demand import Demand
from termloom_data.memory.index import Match
from termloom_data.morphology import morphology_of
from termloom_data.progress import give_way
from termloom_data.text.damage import placeholder_damage
from termloom_data.text.numbers import find_numbers, localised, number_damage
from termloom_data.text.placeholders import is_unnumbered, prose_of, protected_spans
from termloom_data.text.samples import sample_values
from termloom_data.text.spans import Span, overlaps
from termloom_data.text.style import NO_STYLE, Style, count_you
from termloom_data.text.tokens import words_of
from termloom_data.text.typography import close_gaps_around
from termloom_models.chat.briefing import Failure, Reply
from termloom_models.methods.placing import Place, substitute
from termloom_models.translation.backends.backend import Backend, Request
from termloom_models.translation.degeneration import Degeneration, degeneration, without_loop
from termloom_models.translation.guarantee.mending import restore_capital, restore_typography
from termloom_models.translation.neighbours import NO_NEIGHBOURS, Neighbours
from termloom_models.vocab.masking import MaskedText, unspellable

_LONGEST_UNMASKED = 30
"""The most characters of a placeholder that a backend which doesn't copy masks is first left to copy itself."""
_STUTTER = regex.compile(r"(?i)\b(\p{L}{4,}+)[ -]\1")
_WORD = regex.compile(r"\w+")
Notes = Mapping[tuple[str, str], str]
"""The glossary's notes, by the key of the term and by the sense."""
NO_NOTES: Notes = MappingProxyType({})


class Sentence(NamedTuple):
    """A source sentence, and what its translation owes to the glossary."""

    text: str
    demands: Sequence[Demand]
    matches: Sequence[Match] = ()
    """The memory's fuzzy matches, the best first."""
    neighbours: Neighbours = NO_NEIGHBOURS
    notes: Notes = NO_NOTES
    details: Details = NO_DETAILS
    style: Style = NO_STYLE
    is_probe: bool = False
    """Whether it is translated only to show where formatting belongs. Its meaning then isn't judged."""


class Candidate(NamedTuple):
    """A candidate translation of a sentence, with the findings of its audit."""

    text: str
    compliance: Compliance
    damaged: int
    """How many placeholders are lost or added. An empty text counts as one more."""
    reordered: bool
    """Whether placeholders that must keep their order have lost it."""
    blemishes: int
    """How many characters are unknown, and how many long words are written twice in a row."""
    garbled: bool
    """Whether it is mostly the source's words, or has run into a loop."""
    lost_numbers: Sequence[str] = ()
    added_numbers: Sequence[str] = ()
    degenerate: Degeneration | None = None
    too_long: bool = False
    """Whether it is over the sentence's limit."""
    misaddresses: bool = False
    """Whether it addresses the reader otherwise than the team does."""
    failure: Failure | None = None
    """Why the backend's answer was no translation. The text is then empty."""


def _is_copy(output: str, source: str, least_words: int = 4, least_share: float = 0.7) -> bool:
    """Return whether the output repeats most of the source's words in lower case.

    Names and numbers have capitals or digits, and are rightly copied.
    """
    words = [word for word in _WORD.findall(source) if word.islower() and word.isalpha()]
    if len(words) < least_words:
        return False
    return sum(map(set(words_of(output)).__contains__, words)) > least_share * len(words)


def _is_wording(text: str) -> bool:
    return any(map(str.isalnum, text)) and not protected_spans(text)


def _lower_capitals(text: str, language: str) -> str | None:
    """Return a sentence that is all in capitals in lower case. Return None for any other, or a row of acronyms."""
    if not (prose := prose_of(text, keep_places=True)).isupper():
        return None
    words, protected = words_of(prose), {index for span in protected_spans(text) for index in range(*span)}
    if sum(map(morphology_of(language).is_everyday, words)) < max(len(words) / 2, 2):
        return None
    lowered = "".join(
        character if index in protected or not index else character.lower() for index, character in enumerate(text)
    )
    return lowered if len(lowered) == len(text) else None


@dataclass(frozen=True)
class Attempt:
    """A sentence as the backend sees it in one pass: with some terms given, and some text masked or replaced."""

    backend: Backend
    sentence: Sentence
    source: MaskedText
    in_capitals: bool
    """The backend reads such a sentence in lower case, and its answer is put into capitals."""

    @classmethod
    def of(
        cls,
        backend: Backend,
        sentence: Sentence,
        given: Collection[int] = (),
        written: Collection[int] = (),
        masked: Collection[int] = (),
        mask_all_placeholders: bool = False,
        mask_numbers: bool = False,
        with_samples: bool = False,
    ) -> Self:
        """Prepare the sentence for the backend. The three collections hold indices of its demands.

        The backend is told of the terms that are `given`. Those `written` are replaced in the source by their
        translation, and those `masked` by a mask that stands for their translation. `with_samples` masks a
        placeholder as a value that it may hold.
        """
        text, demands, note = sentence.text, sentence.demands, sentence.details.note
        if lowered := _lower_capitals(text, backend.languages.source):
            text = lowered
            demands = [
                demand._replace(term=demand.term._replace(source=text[slice(*demand.span)]))
                if demand.span
                else demand
                for demand in demands
            ]
        longest_unmasked = 0 if mask_all_placeholders or lowered or backend.copies_masks else _LONGEST_UNMASKED

        def fragile_spans(text: str) -> list[Span]:
            placeholders = [(start, end) for start, end in protected_spans(text) if end - start > longest_unmasked]
            numbers = [number.span for number in find_numbers(text)] if mask_numbers else []
            return placeholders + numbers + unspellable(text, backend.cannot_copy)

        places = {
            index: Place(*demand.span, demand.term)
            for index, demand in enumerate(demands)
            if demand.span and demand.term.target
        }
        fragile = fragile_spans(text)
        masked = {
            index
            for index, place in places.items()
            if index in masked or (index in given and overlaps(place[:2], fragile))
        }
        written = (places.keys() & written) - masked
        shown = sorted({*given, *masked, *written})
        text, terms = substitute(
            text, [places[index] for index in masked | written], [demands[index].term for index in shown]
        )
        moved = dict(zip(shown, terms, strict=True))
        spans = {index: (term.start or 0, (term.start or 0) + len(term.source)) for index, term in moved.items()}
        # A written term stays unmasked: an untuned model may copy and inflect a word with an unknown letter.
        to_mask = [span for span in fragile_spans(text) if not overlaps(span, (spans[index] for index in written))]
        to_mask += [spans[index] for index in masked]
        terms = [term for index, term in moved.items() if index not in masked and term.target]
        source = MaskedText.over(
            text,
            to_mask,
            backend.cannot_copy,
            terms,
            lambda part: sample_values(part, note) if with_samples else (),
        )
        if mask_numbers:
            masks = [mask._replace(text=localised(mask.text, backend.languages)) for mask in source.masks]
            source = replace(source, masks=masks)
        return cls(backend, sentence, source, bool(lowered))

    @property
    def request(self) -> Request:
        source, matches = (
            self.source,
            self.source.show_matches(self.sentence.matches[: self.backend.reads_matches]),
        )
        return Request(source.text, source.terms, [mask.name for mask in source.masks], matches=matches)

    def candidates(self, outputs: Iterable[str]) -> Iterator[Candidate]:
        """Read the backend's answers. One that loops is first offered with its loop cut, and is still a fault."""
        for output in outputs:
            candidate = self.read(output)
            if candidate.degenerate == "loop":
                yield self.read(without_loop(output))._replace(degenerate="loop")
            yield candidate

    def candidates_of_reply(self, reply: Reply) -> Iterator[Candidate]:
        """Read a language model's reply. A term or a number whose mask it lacks is missing, and not appended."""
        if reply.failure:
            nothing_met = check_compliance("", self.sentence.demands, self.backend.languages.target)
            return iter([Candidate("", nothing_met, 1, False, 0, False, failure=reply.failure)])
        copied = set(self.source.names_in(reply.text))
        masks = [mask for mask in self.source.masks if mask.name in copied or not _is_wording(mask.text)]
        return replace(self, source=replace(self.source, masks=masks)).candidates([reply.text])

    def read(self, output: str) -> Candidate:
        """Unmask and audit one of the backend's answers."""
        give_way()
        original, demands = self.sentence.text, self.sentence.demands
        language, unknown = self.backend.languages.target, self.backend.unknown_character
        output = self.backend.mend_characters(output, original, (demand.term for demand in demands))
        output = output.upper() if self.in_capitals else output
        text = restore_typography(original, self.source.restore(output.replace(unknown, "").strip()))
        if morphology_of(language).full_width_marks:  # A mask is a Latin word, and so may have had spaces.
            text = close_gaps_around(text, (mask.text for mask in self.source.masks))
        text, style = restore_capital(original, text, demands), self.sentence.style
        if style.is_familiar and style.misaddresses(text, original):
            text = morphology_of(language).with_familiar_address(text, count_you(original)) or text

        # A do-not-translate term in the wrong case is first found like any other, so that it can be respelled.
        compliance = check_compliance(
            text, [demand._replace(verbatim=False) for demand in demands], language, strict=True
        )
        spelled = respell(
            text, [met for met, demand in zip(compliance.met, demands, strict=True) if demand.binding]
        )
        if any(demand.verbatim for demand in demands):
            compliance = check_compliance(spelled, demands, language, strict=True)

        lost, added, misplaced = placeholder_damage(self.source.restore(self.source.text), spelled)
        names, masks = self.source.names_in(output), self.source.masks
        copies, ranks = Counter(names), {name: rank for rank, name in enumerate(names)}
        miscopied = sum(copies[mask.name] != 1 for mask in masks)
        # Only their masks show that two `%s` have changed places.
        order = [] if miscopied else [ranks[mask.name] for mask in masks if is_unnumbered(mask.text)]
        if stutters := len(_STUTTER.findall(text)):
            stutters = max(stutters - len(_STUTTER.findall(original)), 0)
        # A term's translation may have a number that its source lacks, as `2FA` has.
        of_terms = " ".join(demand.term.target for demand in demands)
        lost_numbers, added_numbers = number_damage(original, spelled, self.backend.languages)
        return Candidate(
            spelled,
            compliance,
            damaged=max(len(lost) + len(added), miscopied) + (not spelled),
            reordered=not miscopied and (bool(misplaced) or order != sorted(order)),
            blemishes=output.count(unknown) + stutters,
            garbled=stutters > 1 or _is_copy(output, self.source.text),
            lost_numbers=lost_numbers,
            added_numbers=[number for number in added_numbers if number not in of_terms],
            degenerate=degeneration(original, spelled),
            too_long=(limit := self.sentence.details.limit) is not None and shown_length(spelled) > limit,
            misaddresses=style.misaddresses(spelled, original),
        )
