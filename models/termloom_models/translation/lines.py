"""Translating whole lines: they are split into sentences, translated under the guarantee, and joined again."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from termloom_data.errors import InputError
from termloom_data.matching.index import Demand
from termloom_data.morphology import morphology_of
from termloom_data.text.placeholders import protected_spans
from termloom_data.text.segments import segments
from termloom_data.text.spans import Span
from termloom_models.translation.attempt import Attempt, Sentence
from termloom_models.translation.backends.backend import Backend, LengthLimitedBackend
from termloom_models.translation.guarantee import Guarantee
from termloom_models.translation.job import Job
from termloom_models.translation.mending import mend_placeholders
from termloom_models.translation.result import TermUse, Translation, Unmet
from termloom_models.translation.senses import choose_senses
from termloom_models.vocab.masking import unspellable

_SURELY_LONG = 10_000
"""An input of this many bytes isn't worth measuring to see if it fits."""


class Line(NamedTuple):
    """A line of the input, which may hold many sentences, and what its translation owes to the glossary."""

    text: str
    demands: Sequence[Demand]


def _shift(demand: Demand, offset: int) -> Demand:
    start = demand.term.start
    return demand if start is None else demand._replace(term=demand.term._replace(start=start + offset))


def _sentence_at(line: Line, span: Span) -> Sentence:
    start, end = span
    demands = [_shift(demand, -start) for demand in line.demands if demand.span and start <= demand.span[0] < end]
    return Sentence(line.text[start:end], demands)


def _longest_request(backend: LengthLimitedBackend, sentence: Sentence) -> int:
    """Return the length of the longest request that any pass would make of the sentence."""
    every_term = range(len(sentence.demands))
    ways = [(), every_term] if every_term and backend.max_length else [()]
    return max(backend.length(Attempt.of(backend, sentence, every_term, written).request) for written in ways)


def _fits(backend: Backend, sentence: Sentence) -> bool:
    """Return whether the sentence is short enough to be translated in one piece."""
    if not isinstance(backend, LengthLimitedBackend):
        return True
    # Bytes, with room for a prompt and for tags around each term, settle most cases without measuring.
    size = len(sentence.text.encode()) + sum(len(demand.term.target.encode()) + 8 for demand in sentence.demands)
    limit = backend.preferred_length
    return size + 12 <= limit or (size < _SURELY_LONG and _longest_request(backend, sentence) <= limit)


def _require_room_for_terms(backend: LengthLimitedBackend, sentence: Sentence) -> None:
    if sentence.demands and backend.max_length and _longest_request(backend, sentence) > backend.max_length:
        raise InputError(
            f"The terms of the text that starts {sentence.text[:40]!r} are longer than the model's "
            f"{backend.max_length} subwords. Shorten them, or use another model."
        )


def _unmet(job: Job) -> Iterator[Unmet]:
    demands = job.sentence.demands
    for index in sorted(job.missing(job.best) & job.binding):
        source, target = demands[index].term[:2]
        yield Unmet("missing", source, target, f"{target!r}, for {source!r}, is missing")
    for index, (word, _) in job.best.compliance.forbidden:
        source = demands[index].term.source
        yield Unmet("forbidden", source, word, f"{word!r} is forbidden for {source!r}, and is still there")
    if job.best.reordered:
        yield Unmet("placeholder", "", "", "placeholders keep their order, but the words around them don't")


def _term_uses(job: Job, offset: int) -> Iterator[TermUse]:
    forced = job.forced
    for index, (demand, met) in enumerate(zip(job.sentence.demands, job.best.compliance.met, strict=True)):
        if (term := _shift(demand, offset).term).target:
            yield TermUse(
                term.source,
                term.start,
                demand.entry,
                target=met.sense if met else term.target,
                senses=demand.senses or term.senses,
                required=demand.binding,
                met=bool(met),
                forced=index in forced,
            )


@dataclass(frozen=True)
class LineTranslator:
    """A backend, and the flags of `termloom translate` that say how its terms are handled."""

    backend: Backend
    force: bool = True
    vdba: bool = False
    first_sense: bool = False

    def translate(self, lines: Sequence[Line]) -> list[Translation]:
        split_lines = list(map(self._split, lines))
        sentences = [sentence for by_span in split_lines for sentence in by_span.values()]
        jobs = list(map(self._make_job, sentences, self._choose_senses(sentences)))
        Guarantee(self.backend, self.vdba).run(jobs)
        remaining = iter(jobs)
        return [
            self._join(line, {span: next(remaining) for span in spans})
            for line, spans in zip(lines, split_lines, strict=True)
        ]

    def chosen_demands(self, line: Line) -> list[Demand]:
        """Return the line's demands, each with its chosen sense."""
        by_span = self._split(line)
        chosen = zip(by_span, self._choose_senses(list(by_span.values())), strict=True)
        return [_shift(demand, start) for (start, _), sentence in chosen for demand in sentence.demands]

    def _needs_translating(self, sentence: Sentence) -> bool:
        """Return whether the sentence has a term, or a letter that would not be masked. Any other is copied."""
        spans = protected_spans(sentence.text) + unspellable(sentence.text, self.backend.cannot_copy)
        masked = {index for span in spans for index in range(*span)}
        return bool(sentence.demands) or any(
            character.isalpha() and index not in masked for index, character in enumerate(sentence.text)
        )

    def _split(self, line: Line) -> dict[Span, Sentence]:
        """Return the line's sentences that need translating, by their places in it."""
        spans = segments(
            line.text,
            morphology_of(self.backend.languages.source),
            [demand.span for demand in line.demands if demand.span],
            lambda span: _fits(self.backend, _sentence_at(line, span)),
        )
        by_span = {span: _sentence_at(line, span) for span in spans}
        # A term with no place goes to the first sentence that has its letters, or else to the first with words.
        for demand in (demand for demand in line.demands if not demand.span and by_span):
            span, sentence = max(
                by_span.items(),
                key=lambda pair: (demand.entry.lower() in pair[1].text.lower(), self._needs_translating(pair[1])),
            )
            by_span[span] = Sentence(sentence.text, [*sentence.demands, demand])
        if isinstance(self.backend, LengthLimitedBackend):
            for sentence in by_span.values():
                _require_room_for_terms(self.backend, sentence)
        return {span: sentence for span, sentence in by_span.items() if self._needs_translating(sentence)}

    def _choose_senses(self, sentences: list[Sentence]) -> list[Sentence]:
        return (
            sentences if self.first_sense or self.backend.takes_senses else choose_senses(self.backend, sentences)
        )

    def _make_job(self, listed: Sentence, chosen: Sentence) -> Job:
        """Return a job in which each binding term owes its chosen sense.

        Any sense meets a hint, or a term of a backend that chooses as it translates.
        """
        demands = []
        for as_listed, demand in zip(listed.demands, chosen.demands, strict=True):
            one_sense = demand.binding and not self.backend.takes_senses
            term = demand.term._replace(alternatives=()) if one_sense else demand.term
            demands.append(demand._replace(term=term, senses=as_listed.term.senses))
        return Job(Sentence(chosen.text, demands), self.force)

    def _join(self, line: Line, jobs: dict[Span, Job]) -> Translation:
        """Put each job's best translation in its sentence's place, and keep the text between them."""
        if not jobs:
            unmet = (
                Unmet("missing", *demand.term[:2], f"{demand.term.target!r} is missing, as the line has no text")
                for demand in line.demands
            )
            return Translation(line.text, line.text, unmet=tuple(unmet))
        text, done = "", 0
        for (start, end), job in jobs.items():
            gap, best = line.text[done:start], job.best
            if done and gap in ("", " "):  # Chinese has no space between its sentences, and English needs one.
                gap = " " if morphology_of(self.backend.languages.target).spaced else ""
            text += gap + (
                mend_placeholders(job.sentence.text, best.text) if best.damaged or best.reordered else best.text
            )
            done = end
        return Translation(
            line.text,
            text + line.text[done:],
            tuple(use for (start, _), job in jobs.items() for use in _term_uses(job, start)),
            tuple(unmet for job in jobs.values() for unmet in _unmet(job)),
            max(job.passes for job in jobs.values()),
        )
