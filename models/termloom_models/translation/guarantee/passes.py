"""The guarantee: translate freely, then retry each sentence that owes something, with more force each time."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from termloom_data.matching.choosing import Chooses, TranslatedTerms, reconsidered
from termloom_models.translation.backends.backend import (
    Backend,
    ConstrainedBackend,
    InstructedBackend,
    Request,
    ScoringBackend,
)
from termloom_models.translation.guarantee.agreement import make_agree, make_agree_unscored
from termloom_models.translation.guarantee.attempt import Attempt
from termloom_models.translation.guarantee.instructions import brief, owed_orders
from termloom_models.translation.guarantee.job import Job
from termloom_models.translation.guarantee.repair import repair_answers

_MOST_REMINDERS = 2


@dataclass(frozen=True)
class Guarantee:
    """The passes. Each is planned by a method that returns a job's next attempt, or None if it needs none."""

    backend: Backend
    vdba: bool = False
    chooser: Chooses | None = None

    def run(self, jobs: Sequence[Job]) -> None:
        """Leave each job with the best translation that this backend can be brought to give."""
        self._run_pass(jobs, self._first_attempt)
        jobs = [job for job in jobs if job.sentence.demands or job.has_faults]
        if self.chooser:
            self._reconsider(self.chooser, jobs)
        if isinstance(self.backend, InstructedBackend):  # Its first briefing has the hints already.
            for _ in range(_MOST_REMINDERS):
                self._run_pass(jobs, partial(self._retry_with_orders, self.backend))
            repair_answers(self.backend, jobs)
        else:
            self._run_pass(jobs, self._retry_with_hints)
            for job in jobs:
                job.helpful_hints = job.gained - job.binding
        inflected = {job: job.gained for job in jobs}
        self._run_pass(jobs, self._retry_with_written_terms)
        self._run_pass(jobs, self._retry_with_masked_terms)
        if isinstance(self.backend, ConstrainedBackend):
            self._run_pass(jobs, self._retry_with_constraints, search=self.backend)
        if isinstance(self.backend, ScoringBackend):
            make_agree(self.backend, jobs)
        else:
            make_agree_unscored(self.backend, {job: job.forced - inflected[job] for job in jobs})

    def _reconsider(self, chooser: Chooses, jobs: Sequence[Job]) -> None:
        """Let the free translations show which of the terms that they lack have another meaning."""
        free = [
            TranslatedTerms(
                job.sentence.text, job.first.text, job.sentence.demands, job.first.compliance, job.sentence.details
            )
            for job in jobs
        ]
        for number, demands in reconsidered(free, chooser).items():
            jobs[number].revise(demands, self.backend.languages.target)

    def _run_pass(
        self, jobs: Sequence[Job], plan: Callable[[Job], Attempt | None], search: ConstrainedBackend | None = None
    ) -> None:
        attempts = {job: attempt for job in jobs if (attempt := plan(job))}
        if isinstance(self.backend, InstructedBackend) and not search:
            self._ask(self.backend, attempts)
            return
        requests = [self._request(job, attempt, self.vdba and not search) for job, attempt in attempts.items()]
        answers = search.translate_constrained(requests) if search else self.backend.translate(requests)
        for (job, attempt), outputs in zip(attempts.items(), answers, strict=True):
            if outputs or not search:
                job.add_pass(attempt.candidates(outputs))

    def _ask(self, backend: InstructedBackend, attempts: Mapping[Job, Attempt]) -> None:
        """Run a pass in which each request has a briefing, which names what the sentence owes so far."""
        requests = [self._request(job, attempt, self.vdba) for job, attempt in attempts.items()]
        for (job, attempt), request, reply in zip(attempts.items(), requests, backend.ask(requests), strict=True):
            job.orders = request.briefing.owed
            job.add_pass(attempt.candidates_of_reply(reply))

    def _given(self, job: Job) -> set[int]:
        """Return the terms that the backend is told of.

        One that marks places would put a term with no place before the source, and so before the translation.
        Such a term is left to the constrained search. A term in doubt waits until a translation has shown it owed,
        and so does one whose sense is left to the backend.
        """
        demands, owed = job.sentence.demands, job.owed(job.first) if job.passes else set()
        waiting = {index for index, one in enumerate(demands) if one.in_doubt or (one.doubt and job.force)} - owed
        placed = {index for index in job.binding - waiting if demands[index].span}
        withhold = job.force and self.backend.marks_places and not self.vdba
        return placed | job.helpful_hints | (set() if withhold else job.unplaced)

    def _request(self, job: Job, attempt: Attempt, vdba: bool) -> Request:
        request = attempt.request._replace(vdba=vdba)
        if isinstance(self.backend, InstructedBackend):
            request = request._replace(briefing=brief(self.backend, job, attempt))
        if not (job.force and job.sentence.demands):
            return request
        demands = job.sentence.demands
        binding = {demands[index].term.target for index in job.binding}
        required = [term.target for term in request.terms if term.target in binding]
        required += [demands[index].term.target for index in sorted(job.unplaced - self._given(job))]
        forbidden = [word for demand in demands for word in demand.forbidden]
        return request._replace(required=required, forbidden=forbidden)

    def _first_attempt(self, job: Job) -> Attempt:
        return Attempt.of(self.backend, job.sentence, self._given(job), with_samples=self._reads_samples)

    @property
    def _reads_samples(self) -> bool:
        """A language model is told what its masks hold, and a tuned model has learnt them."""
        return not (isinstance(self.backend, InstructedBackend) or self.backend.uses_terms)

    def _retry_with_orders(self, backend: InstructedBackend, job: Job) -> Attempt | None:
        """Plan a pass that names what the best translation owes, unless the last pass has named just that."""
        if not job.has_faults:
            return None
        attempt = self._first_attempt(job)
        return attempt if owed_orders(backend, job, attempt) != job.orders else None

    def _retry_with_hints(self, job: Job) -> Attempt | None:
        """Plan a pass that also gives each mined term of which the best translation shows no sense."""
        hints = job.missing_hints(job.best)
        if not hints or not (self.backend.uses_terms or self.vdba):
            return None
        return Attempt.of(self.backend, job.sentence, self._given(job) | hints)

    def _forcing_attempt(self, job: Job, masked: Collection[int] = (), write: bool = True) -> Attempt:
        """Return an attempt that masks every placeholder, these terms, and the do-not-translate terms still owed.

        With `write`, the other owed terms are replaced by their translation. A backend that can't see a term's
        source word has no other translation of it to write. Numbers are masked once one has gone wrong.
        """
        owed = job.owed(job.first) | job.owed(job.best)
        masked = {*masked, *(index for index in owed if job.sentence.demands[index].verbatim)}
        written = owed if write and self.backend.copies_masks else ()
        numbers = any(candidate.lost_numbers or candidate.added_numbers for candidate in (job.first, job.best))
        given = self._given(job)
        return Attempt.of(
            self.backend,
            job.sentence,
            given,
            written,
            masked,
            mask_all_placeholders=True,
            mask_numbers=numbers,
            with_samples=self._reads_samples and not job.first.damaged,
        )

    def _retry_with_written_terms(self, job: Job) -> Attempt | None:
        """Plan a pass with the owed translations written into the source, unless that leaves it as it is."""
        if not job.faults(job.best):
            return None
        attempt = self._forcing_attempt(job)
        # The first pass's source won't do for the comparison: a helpful hint may have added a mask since.
        return attempt if attempt.source.text != self._first_attempt(job).source.text else None

    def _retry_with_masked_terms(self, job: Job) -> Attempt | None:
        """Plan a pass in which each owed term is replaced by a mask such as `N1`.

        A backend that drops or retranslates a term written into the source still copies a mask.
        """
        owed = job.owed(job.first if job.garbled_by_force else job.best)
        if not self.backend.copies_masks or not any(job.sentence.demands[index].span for index in owed):
            return None
        return self._forcing_attempt(job, owed)

    def _retry_with_constraints(self, job: Job) -> Attempt | None:
        """Plan a constrained search, with a mask for each term that it can't write or must not inflect.

        If terms written into the source have garbled the translation, the search gets the source without them.
        """
        # No search ends a loop, so that fault alone doesn't count.
        if job.faults(job.best) == bool(job.best.degenerate) and not job.garbled_by_force:
            return None
        demands = job.sentence.demands
        masked = [
            index
            for index in job.binding
            if job.force and (demands[index].verbatim or self.backend.cannot_write(demands[index].term.target))
        ]
        return self._forcing_attempt(job, masked, write=not job.garbled_by_force)
