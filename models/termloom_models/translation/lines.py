"""Whole lines: split into sentences, translated under the guarantee, and joined again."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from termloom_data.errors import InputError
from termloom_data.matching.index import Demand
from termloom_data.morphology import morphology_of
from termloom_data.text.placeholders import protected_spans
from termloom_data.text.segments import segments
from termloom_data.text.spans import Span
from termloom_models.decoding.decoder import Decoding
from termloom_models.model import Model
from termloom_models.translation.attempt import Attempt, Sentence
from termloom_models.translation.guarantee import Guarantee
from termloom_models.translation.job import Job
from termloom_models.translation.mending import mend_placeholders
from termloom_models.translation.result import TermUse, Translation, Unmet
from termloom_models.translation.senses import choose_by_model, with_sense
from termloom_models.vocab.masking import unspellable

_MOST_SUBWORDS = 160
"""Networks are trained on sentences, and start to drop words from a longer input."""
_SURELY_LONG = 10_000
"""Bytes. A longer input isn't worth encoding to see if it fits."""


def _moved(demand: Demand, by: int) -> Demand:
    start = demand.term.start
    return demand if start is None else demand._replace(term=demand.term._replace(start=start + by))


def _within(line: Sentence, span: Span) -> Sentence:
    inside = [_moved(own, -span[0]) for own in line.demands if own.span and span[0] <= own.span[0] < span[1]]
    return Sentence(line.text[slice(*span)], inside)


def _unmet(job: Job) -> Iterator[Unmet]:
    best, demands = job.best, job.sentence.demands
    for at in sorted(job.missing(best) & job.binding):
        source, target = demands[at].term[:2]
        yield Unmet("missing", source, target, f"{target!r}, for {source!r}, is missing")
    for at, (word, _) in best.compliance.forbidden:
        source = demands[at].term.source
        yield Unmet("forbidden", source, word, f"{word!r} is forbidden for {source!r}, and is still there")
    if best.reordered:
        yield Unmet("placeholder", "", "", "placeholders keep their order, but the words around them don't")


def _uses(job: Job, offset: int) -> Iterator[TermUse]:
    for at, (demand, met) in enumerate(zip(job.sentence.demands, job.best.compliance.met, strict=True)):
        term, forced = _moved(demand, offset).term, at in job.forced
        if term.target:
            chosen, senses = met.sense if met else term.target, demand.senses or term.senses
            yield TermUse(term.source, term.start, demand.entry, chosen, senses, demand.binding, bool(met), forced)


@dataclass(frozen=True)
class Lines:
    model: Model
    decoding: Decoding
    force: bool = True
    vdba: bool = False
    first_sense: bool = False

    def _has_words(self, sentence: Sentence) -> bool:
        """Anything else is copied."""
        text, lacks = sentence.text, self.model.cannot_copy
        kept = {at for span in (*protected_spans(text), *unspellable(text, lacks)) for at in range(*span)}
        return bool(sentence.demands) or any(own.isalpha() and at not in kept for at, own in enumerate(text))

    def _length(self, sentence: Sentence) -> int:
        """Of the longest input that any pass would make."""
        every = range(len(sentence.demands))
        ways = [(), every] if every and self.model.network.max_length else [()]
        return max(len(Attempt.of(self.model, sentence, every, written).prompt().source) for written in ways)

    def _sentences(self, line: Sentence) -> dict[Span, Sentence]:
        limit = self.model.network.max_length or 1 << 30
        most = min(_MOST_SUBWORDS, limit * 2 // 3)

        def fits(span: Span) -> bool:
            own = _within(line, span)
            size = len(own.text.encode()) + sum(len(each.term.target.encode()) + 8 for each in own.demands)
            return size + 12 <= most or (size < _SURELY_LONG and self._length(own) <= most)

        spans = segments(
            line.text,
            morphology_of(self.model.card.languages.source),
            [d.span for d in line.demands if d.span],
            fits,
        )
        found = {span: _within(line, span) for span in spans}
        for demand in (own for own in line.demands if not own.span and found):
            span = max(
                found,
                key=lambda span: (demand.entry.lower() in found[span].text.lower(), self._has_words(found[span])),
            )
            found[span] = Sentence(found[span].text, [*found[span].demands, demand])
        for own in found.values():
            if own.demands and limit < 1 << 30 and self._length(own) > limit:
                raise InputError(
                    f"The terms of the text that starts {own.text[:40]!r} are longer than the model's {limit} "
                    "subwords. Shorten them, or use another model."
                )
        return {span: own for span, own in found.items() if self._has_words(own)}

    def choose(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        """Each term with the sense to use as its target."""
        if self.first_sense or self.model.method.takes_senses:
            return list(sentences)
        if not self.model.chooser:
            return choose_by_model(self.model, self.decoding, sentences)
        terms = self.model.choose(
            [own.text for own in sentences], [[d.term for d in own.demands] for own in sentences]
        )
        return [
            Sentence(own.text, [with_sense(d, term.target) for d, term in zip(own.demands, chosen, strict=True)])
            for own, chosen in zip(sentences, terms, strict=True)
        ]

    def find(self, line: Sentence) -> list[Demand]:
        """The line's demands, each with its chosen sense."""
        split = self._sentences(line)
        chosen = zip(split, self.choose(list(split.values())), strict=True)
        return [_moved(demand, start) for (start, _), sentence in chosen for demand in sentence.demands]

    def _job(self, listed: Sentence, chosen: Sentence) -> Job:
        """A binding term owes its chosen sense. A hint is content with any, as is a method that chooses itself."""
        demands = []
        for before, own in zip(listed.demands, chosen.demands, strict=True):
            narrowed = own.binding and not self.model.method.takes_senses
            term = own.term._replace(alternatives=()) if narrowed else own.term
            demands.append(own._replace(term=term, senses=before.term.senses))
        return Job(Sentence(chosen.text, demands), self.force)

    def _gap(self, text: str, between_sentences: bool) -> str:
        """Chinese has no space between its sentences, and English needs one."""
        if between_sentences and text in ("", " "):
            return "" if not morphology_of(self.model.card.languages.target).spaced else " "
        return text

    def _joined(self, line: Sentence, jobs: dict[Span, Job]) -> Translation:
        text, done = "", 0
        for (start, end), job in jobs.items():
            best = job.best
            mended = (
                mend_placeholders(job.sentence.text, best.text) if best.damaged or best.reordered else best.text
            )
            text += self._gap(line.text[done:start], bool(done)) + mended
            done = end
        return Translation(
            line.text,
            text + line.text[done:],
            tuple(use for span, job in jobs.items() for use in _uses(job, span[0])),
            tuple(own for job in jobs.values() for own in _unmet(job)) if jobs else _untranslated(line),
            max((job.passes for job in jobs.values()), default=0),
        )

    def translate(self, lines: Sequence[Sentence]) -> list[Translation]:
        split = list(map(self._sentences, lines))
        listed = [sentence for own in split for sentence in own.values()]
        jobs = list(map(self._job, listed, self.choose(listed)))
        Guarantee(self.model, self.decoding, self.vdba).run(jobs)
        remaining = iter(jobs)
        return [
            self._joined(line, {span: next(remaining) for span in own})
            for line, own in zip(lines, split, strict=True)
        ]


def _untranslated(line: Sentence) -> tuple[Unmet, ...]:
    told = "is missing, as the line has no text"
    return tuple(Unmet("missing", *own.term[:2], f"{own.term.target!r} {told}") for own in line.demands)
