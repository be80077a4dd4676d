"""Translating whole lines: from the memory, or else sentence by sentence under the guarantee."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import accumulate
from typing import NamedTuple

from termloom_data.audit.meaning import DOUBTFUL_DRAFT, Judges, highest_risk
from termloom_data.audit.numbers import findings_of_numbers
from termloom_data.audit.terms import findings_of_terms
from termloom_data.errors import InputError
from termloom_data.formats.segment import NO_DETAILS, Details
from termloom_data.matching.choosing import Chooses
from termloom_data.matching.demand import Demand
from termloom_data.memory.index import Match, Memory
from termloom_data.memory.names import kept_names
from termloom_data.morphology import morphology_of
from termloom_data.progress import progress
from termloom_data.text.placeholders import protected_spans
from termloom_data.text.sentences import sentence_spans
from termloom_data.text.spans import Span, SpanSet, merge_touching, overlaps, replaced
from termloom_data.text.style import NO_STYLE
from termloom_models.translation.backends.backend import Backend, InstructedBackend, LengthLimitedBackend, NoModel
from termloom_models.translation.degeneration import degeneration
from termloom_models.translation.findings import term_uses, unmet_answer, unmet_sense, unmet_without_model
from termloom_models.translation.guarantee.attempt import NO_NOTES, Attempt, Notes, Sentence
from termloom_models.translation.guarantee.job import Job
from termloom_models.translation.guarantee.mending import mend_placeholders
from termloom_models.translation.guarantee.passes import Guarantee
from termloom_models.translation.meaning import judged_jobs
from termloom_models.translation.neighbours import NO_NEIGHBOURS, Neighbours, sentence_neighbours
from termloom_models.translation.result import Translation, Unmet
from termloom_models.translation.reuse import FindTerms, disqualifying, reuse
from termloom_models.translation.senses import choose_senses
from termloom_models.vocab.masking import unspellable

_GOOD_MATCH = 0.5
_MOST_TERMS = 12
"""A sentence with more required terms is a list. It is split, since a model loses its place in a long one."""
_DEGENERATE = {"loop": "the translation repeats itself", "short": "the translation is far shorter than the source"}
_FEWEST_TO_HALVE = 30
_AT_ONCE = 256
_SURELY_LONG = 10_000
"""An input of this many bytes isn't worth measuring to see if it fits."""


class Line(NamedTuple):
    """A line of the input, which may hold many sentences, and what its translation owes to the glossary."""

    text: str
    demands: Sequence[Demand]
    """From left to right, and then those that have no place."""
    neighbours: Neighbours = NO_NEIGHBOURS
    notes: Notes = NO_NOTES
    unsplit: bool = False
    details: Details = NO_DETAILS
    find_terms: FindTerms = lambda sentence: ()
    """Gives the demands of a text that the audit has made of the line, such as one without its formatting."""
    is_probe: bool = False


def _shift(demand: Demand, offset: int) -> Demand:
    start = demand.term.start
    return demand if start is None else demand._replace(term=demand.term._replace(start=start + offset))


def _sentence_at(line: Line, span: Span) -> Sentence:
    start, end = span
    first, last = (
        bisect_left(line.demands, place, key=lambda demand: (demand.span or [len(line.text)])[0]) for place in span
    )
    demands = [_shift(demand, -start) for demand in line.demands[first:last]]
    details = line.details
    if details.limit:  # Each sentence gets its share.
        details = details._replace(limit=max(details.limit * (end - start) // len(line.text.strip() or " "), 1))
    return Sentence(line.text[start:end], demands, notes=line.notes, details=details, is_probe=line.is_probe)


def _longest_request(backend: LengthLimitedBackend, sentence: Sentence) -> int:
    """Return the length of the longest request that any pass would make of the sentence."""
    every_term = range(len(sentence.demands))
    ways = [(), every_term] if every_term and backend.max_length else [()]
    return max(backend.length(Attempt.of(backend, sentence, every_term, written).request) for written in ways)


def _fits(backend: Backend, sentence: Sentence) -> bool:
    """Return whether the sentence is short enough to be translated in one piece."""
    if sum(demand.binding and bool(demand.span) for demand in sentence.demands) > _MOST_TERMS:
        return False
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


def _finished(job: Job) -> Translation:
    """Return a job's best translation, with its placeholders mended if no pass has kept them."""
    text, demands, best = job.sentence.text, job.sentence.demands, job.best
    if best.failure:  # The source keeps the sentence's place while the parts of its message are put together.
        uses = tuple(term_uses(demands, best.compliance))
        return Translation(text, text, uses, (unmet_answer(text, best.failure),), job.passes)
    unmet = list(map(Unmet.of, findings_of_terms(demands, best.compliance, best.text)))
    unmet += (unmet_sense(demands[index]) for index in sorted(job.forced) if demands[index].doubt == "sense")
    if best.reordered:
        unmet.append(
            Unmet("placeholder", "", "", "placeholders keep their order, but the words around them don't")
        )
    if best.damaged and protected_spans(text):
        unmet.append(Unmet("placeholder", "", "", "the model lost or repeated a placeholder, so check its place"))
    unmet += map(Unmet.of, findings_of_numbers(best.lost_numbers, best.added_numbers))
    if best.degenerate or not best.text:
        unmet.append(Unmet(best.degenerate or "short", "", "", _DEGENERATE[best.degenerate or "short"]))
    if job.judgement and job.judgement.risk >= DOUBTFUL_DRAFT:
        unmet.append(Unmet.of(job.judgement.finding))
    translation = mend_placeholders(text, best.text) if best.damaged or best.reordered else best.text
    translation = job.sentence.style.typeset(translation)
    uses = tuple(term_uses(demands, best.compliance, job.forced))
    return Translation(
        text, translation, uses, tuple(unmet), job.passes, risk=job.judgement and job.judgement.risk
    )


@dataclass
class _LineWork:
    """A line on its way. Each of its parts is a sentence until it has its translation."""

    line: Line
    parts: dict[Span, Sentence | Translation] = field(default_factory=dict)
    matches: Sequence[Match] = ()
    match_faults: list[Unmet] = field(default_factory=list)


@dataclass(frozen=True)
class LineTranslator:
    """A backend, perhaps a memory, and the flags of `termloom translate` that say how terms are handled."""

    backend: Backend
    force: bool = True
    vdba: bool = False
    first_sense: bool = False
    memory: Memory | None = None
    judge: Judges | None = None
    chooser: Chooses | None = None

    def translate(self, lines: Sequence[Line]) -> list[Translation]:
        works = list(map(self._plan, lines))
        by_backend = defaultdict(list)
        for work in works:
            self._add_neighbours(work)
            for span, part in work.parts.items():
                if isinstance(part, Sentence):
                    by_backend[self._backend_for(part)].append((work, span, part))
        total = sum(map(len, by_backend.values()))
        # A caller shows the progress of its lines. Only a line of very many sentences needs more.
        with progress("translate", total if total > max(2 * len(lines), 32) else 0, "sentences") as advance:
            step = _AT_ONCE if total <= 2 * len(lines) else _AT_ONCE // 8
            for backend, pending in by_backend.items():
                for batch in (pending[start : start + step] for start in range(0, len(pending), step)):
                    done = self._translate_sentences(backend, [sentence for *_, sentence in batch])
                    for (work, span, _), translation in zip(batch, done, strict=True):
                        work.parts[span] = translation
                    advance(len(batch))
        return list(map(self._join, works))

    def _add_neighbours(self, work: _LineWork) -> None:
        pending = {span: part for span, part in work.parts.items() if isinstance(part, Sentence)}
        if pending and (count := self.backend.reads_neighbours):
            line, language = work.line, self.backend.languages.source
            found = sentence_neighbours(line.text, line.neighbours, list(pending), count, language)
            for (span, sentence), neighbours in zip(pending.items(), found, strict=True):
                work.parts[span] = sentence._replace(neighbours=neighbours)

    def _as_the_team_writes(self, sentence: Sentence) -> Sentence:
        """Return the sentence with the memory's style, and with a demand for each name that must stay."""
        demands, language = sentence.demands, self.backend.languages.source
        found = kept_names(sentence.text, sentence.details.note, self.memory, language, demands)
        if self.force and (names := list(found)):
            places = [name.span for name in names if name.span]
            others = (demand for demand in demands if not (demand.span and overlaps(demand.span, places)))
            demands = sorted([*others, *names], key=lambda demand: (demand.span or [len(sentence.text)])[0])
        is_instructed = sentence.details.instructions and isinstance(self.backend, InstructedBackend)
        # A client's wishes come first.
        style = self.memory.style if self.memory and not is_instructed else NO_STYLE
        return sentence._replace(demands=demands, style=style)

    def _run_guarantee(self, backend: Backend, sentences: list[Sentence]) -> list[Job]:
        jobs = [Job(one, self.force) for one in choose_senses(backend, self.chooser, sentences, self.first_sense)]
        Guarantee(backend, self.vdba, self.chooser).run(jobs)
        return jobs

    def _retry_without_matches(self, first: Backend, backend: Backend, jobs: Sequence[Job]) -> dict[Job, Job]:
        """Translate again with `backend` each sentence to which that makes a difference. `first` made the jobs."""
        jobs = [job for job in jobs if backend is not first or (backend.reads_matches and job.sentence.matches)]
        again = [Job(job.sentence._replace(matches=()), self.force) for job in jobs]
        if again:
            Guarantee(backend, self.vdba, self.chooser).run(again)
        return dict(zip(jobs, again, strict=True))

    def _translate_sentences(
        self, backend: Backend, sentences: list[Sentence], halvings: int = 2
    ) -> list[Translation]:
        """Run the guarantee. A sentence that still loops or is cut short is translated again in two halves."""
        if isinstance(backend, NoModel):
            return [Translation(s.text, s.text, unmet=(unmet_without_model(s.text),)) for s in sentences]
        jobs = self._run_guarantee(backend, list(map(self._as_the_team_writes, sentences)))
        if self.judge:
            retries = [partial(self._retry_without_matches, backend, other) for other in backend.choices()]
            judged = iter(judged_jobs(self.judge, [job for job in jobs if not job.sentence.is_probe], retries))
            jobs = [job if job.sentence.is_probe else next(judged) for job in jobs]
        results = list(map(_finished, jobs))
        halved = {
            index: work
            for index, job in enumerate(jobs)
            if halvings and job.best.degenerate and (work := self._halves(sentences[index]))
        }
        halves = [part for work in halved.values() for part in work.parts.values() if isinstance(part, Sentence)]
        done = iter(self._translate_sentences(backend, halves, halvings - 1) if halves else ())
        for index, work in halved.items():
            work.parts = {span: next(done) for span in work.parts}
            joined = self._join(work)
            is_better = len(joined.unmet) < len(results[index].unmet) and not joined.failed
            if is_better and not degeneration(joined.source, joined.translation):
                results[index] = replace(joined, passes=joined.passes + results[index].passes)
        return results

    def _halves(self, sentence: Sentence) -> _LineWork | None:
        line = Line(
            sentence.text,
            sentence.demands,
            notes=sentence.notes,
            details=sentence.details,
            is_probe=sentence.is_probe,
        )
        if len(line.text) < _FEWEST_TO_HALVE or not all(demand.span for demand in line.demands):
            return None
        spans = self._segments(line, lambda span: span != (0, len(line.text)))
        parts = {span: part for span in spans if self._needs_translating(part := _sentence_at(line, span))}
        return _LineWork(line, dict(parts)) if len(parts) > 1 else None

    def chosen_demands(self, line: Line) -> list[Demand]:
        """Return the line's demands, each with its chosen sense."""
        by_span = self._split(line)
        chosen = choose_senses(self.backend, self.chooser, list(by_span.values()), self.first_sense)
        return [
            _shift(demand, start)
            for (start, _), one in zip(by_span, chosen, strict=True)
            for demand in one.demands
        ]

    def _backend_for(self, sentence: Sentence) -> Backend:
        if not self.force and any(demand.binding for demand in sentence.demands):
            return self.backend  # A term that isn't forced reaches the output only by being read.
        return self.backend.suited_to(sentence.text, sentence.matches[0].score if sentence.matches else 0.0)

    def _reuse(self, work: _LineWork, span: Span, demands: Sequence[Demand]) -> bool:
        """Take the memory's translation of a part of the line, unless there is none or it has a fault."""
        assert self.memory
        line, text = work.line, work.line.text[slice(*span)]

        def find_terms(sentence: str) -> Sequence[Demand]:
            return demands if sentence == text else [demand for demand in line.find_terms(sentence) if demand.span]

        found = reuse(self.memory, text, line.details, find_terms, self.backend.languages, self.chooser)
        if found and (faults := disqualifying(found, self.force)):
            work.match_faults += faults
        elif found:
            work.parts[span] = found
        return span in work.parts

    def _search(self, text: str) -> list[Match]:
        return self.memory.search(text, max(self.backend.reads_matches, 1)) if self.memory else []

    def _plan(self, line: Line) -> _LineWork:
        """Answer from the memory what it has, the whole line or else sentences. The rest is for the backend."""
        work, whole = _LineWork(line), (0, len(line.text))
        if not self.memory:
            return _LineWork(line, dict(self._split(line, together=line.unsplit)))
        if self._reuse(work, whole, line.demands):
            return work
        work.matches = self._search(line.text)
        spans = self._segments(line, lambda span: True)
        if spans != [whole] and not line.unsplit and all(demand.span for demand in line.demands):
            reused = [self._reuse(work, span, _sentence_at(line, span).demands) for span in spans]
            if all(reused):
                return work
        # Sentences that the memory has together are translated together, so that their match can guide them.
        together = self.backend.reads_matches and work.matches and work.matches[0].score >= _GOOD_MATCH
        for span, sentence in self._split(
            line, work.parts, bool((together or line.unsplit) and not work.parts)
        ).items():
            matches = work.matches if span == whole else self._search(sentence.text)
            work.parts[span] = sentence._replace(matches=matches)
        return work

    def _needs_translating(self, sentence: Sentence) -> bool:
        """Return whether the sentence has a term, or a letter that would not be masked. Any other is copied."""
        spans = protected_spans(sentence.text) + unspellable(sentence.text, self.backend.cannot_copy)
        unmasked = replaced(sentence.text, ((span, "") for span in merge_touching(spans)))
        return bool(sentence.demands) or any(map(str.isalpha, unmasked))

    def _segments(self, line: Line, fits: Callable[[Span], bool]) -> list[Span]:
        terms = [demand.span for demand in line.demands if demand.span]
        return sentence_spans(line.text, morphology_of(self.backend.languages.source), terms, fits)

    def _split(self, line: Line, done: Collection[Span] = (), together: bool = False) -> dict[Span, Sentence]:
        """Return the line's sentences that need translating and aren't `done`, by their places in it.

        With `together` they are one, if that fits.
        """
        spans = self._segments(line, lambda span: _fits(self.backend, _sentence_at(line, span)))
        if together and spans[1:] and _fits(self.backend, _sentence_at(line, (spans[0][0], spans[-1][1]))):
            spans = [(spans[0][0], spans[-1][1])]
        translated = SpanSet(done)
        by_span = {span: _sentence_at(line, span) for span in spans if not translated.overlaps(span)}
        if by_span and (unplaced := [demand for demand in line.demands if not demand.span]):
            by_span |= self._with_unplaced(by_span, unplaced)
        if isinstance(self.backend, LengthLimitedBackend):
            for sentence in by_span.values():
                _require_room_for_terms(self.backend, sentence)
        return {span: sentence for span, sentence in by_span.items() if self._needs_translating(sentence)}

    def _with_unplaced(self, by_span: dict[Span, Sentence], unplaced: Sequence[Demand]) -> dict[Span, Sentence]:
        """Give a term with no place to the first sentence that has its letters, or else the first with words."""
        spans = sorted(by_span, key=lambda span: not self._needs_translating(by_span[span]))
        texts = [f"{by_span[span].text.lower()}\0" for span in spans]
        ends, letters = list(accumulate(map(len, texts))), "".join(texts)
        given = defaultdict(list)
        for demand in unplaced:
            given[spans[bisect_right(ends, letters.find(demand.entry.lower()))]].append(demand)
        return {span: by_span[span]._replace(demands=[*by_span[span].demands, *given[span]]) for span in given}

    def _join(self, work: _LineWork) -> Translation:
        """Put each part's translation in its place, and keep the text between the parts."""
        line = work.line
        parts = {span: part for span in sorted(work.parts) if isinstance(part := work.parts[span], Translation)}
        if not parts:
            unmet = (
                Unmet("missing", *demand.term[:2], f"{demand.term.target!r} is missing, as the line has no text")
                for demand in line.demands
            )
            return Translation(line.text, line.text, unmet=tuple(unmet))
        pieces, done = list[str](), 0
        for (start, end), part in parts.items():
            gap = line.text[done:start]
            if done and gap in ("", " "):  # Chinese has no space between its sentences, and English needs one.
                gap = " " if morphology_of(self.backend.languages.target).spaced else ""
            pieces += gap, part.translation
            done = end
        uses = (
            use if use.start is None else replace(use, start=start + use.start)
            for (start, _), part in parts.items()
            for use in part.terms
        )
        reused = [part.match for part in parts.values() if part.match]
        from_memory = len(reused) == len(parts)
        return Translation(
            line.text,
            "".join([*pieces, line.text[done:]]),
            tuple(uses),
            tuple(unmet for part in parts.values() for unmet in part.unmet),
            max(part.passes for part in parts.values()),
            origin="memory" if from_memory else "model",
            match=min(reused, key=lambda match: match.score) if from_memory else next(iter(work.matches), None),
            match_faults=tuple(dict.fromkeys(work.match_faults)),
            risk=highest_risk(part.risk for part in parts.values()),
        )
