"""Decode freely, and then again, with more force each time, only the sentences that still owe something."""

from collections.abc import Callable
from dataclasses import dataclass

from termloom_models.decoding.decoder import Decoding
from termloom_models.methods.method import Prompt
from termloom_models.model import Model
from termloom_models.translation.agreement import make_agree
from termloom_models.translation.attempt import Attempt
from termloom_models.translation.job import Job

Plan = tuple[Attempt, Prompt]


@dataclass(frozen=True)
class Guarantee:
    model: Model
    decoding: Decoding
    vdba: bool = False

    def _pass(self, jobs: list[Job], plan: Callable[[Job], Plan | None]) -> None:
        planned = [(job, *own) for job in jobs if (own := plan(job))]
        for (job, attempt, _), outputs in zip(
            planned, self.decoding.run([own[2] for own in planned]), strict=True
        ):
            job.passes += 1
            job.candidates.append(first := attempt.read(outputs[0]))
            # The rest of the beam costs nothing, and often has what the best lacks.
            apart = job.force and any(own and own.place.apart for own in first.compliance.met)
            if job.faults(first) or first.garbled or first.reordered or apart or job.repeats(first):
                job.candidates += [attempt.read(own) for own in outputs[1:]]

    def _given(self, job: Job) -> set[int]:
        """A term with no place would be written before the source, and so before the translation."""
        return job.given(unplaced_too=not (job.force and self.model.method.marks_places) or self.vdba)

    def _free(self, job: Job) -> Plan:
        attempt = Attempt.of(self.model, job.sentence, self._given(job))
        return attempt, attempt.prompt(self.vdba)

    def _with_hints(self, job: Job) -> Plan | None:
        """A mined term is given only where the network's own words show none of its senses."""
        hints = job.missing(job.best) - job.binding
        if not hints or not (self.model.method.uses_terms or self.vdba):
            return None
        attempt = Attempt.of(self.model, job.sentence, self._given(job) | hints)
        return attempt, attempt.prompt(self.vdba)

    def _firmer(self, job: Job, covered: set[int], rewrite: bool = True) -> Attempt:
        """A pretrained model that can't see a term's source word has no other translation of it to write."""
        owed = job.owed(job.candidates[0]) | job.owed(job.best)
        covered = covered | {at for at in owed if job.sentence.demands[at].verbatim}
        written = owed if rewrite and self.model.needs_masking else ()
        return Attempt.of(self.model, job.sentence, self._given(job), written, covered, all_stand_ins=True)

    def _rewritten(self, job: Job) -> Plan | None:
        if not job.faults(job.best):
            return None
        attempt = self._firmer(job, set())
        changed = attempt.shield.text != self._free(job)[0].shield.text
        return (attempt, attempt.prompt(self.vdba)) if changed else None

    def _covered(self, job: Job) -> Plan | None:
        """The model has translated the translation, or dropped it. A stand-in it will copy."""
        demands = job.sentence.demands
        owed = job.owed(job.candidates[0] if job.confused else job.best)
        if not self.model.needs_masking or not any(demands[at].span for at in owed):
            return None
        attempt = self._firmer(job, owed)
        return attempt, attempt.prompt(self.vdba)

    def _constrained(self, job: Job) -> Plan | None:
        if not job.faults(job.best) and not job.confused:
            return None
        demands, lacks = job.sentence.demands, self.model.vocabulary.lacks
        binding = job.binding if job.force else set()
        unwritable = {at for at in binding if demands[at].verbatim or lacks(demands[at].term.target)}
        # If the rewritten source has confused the model, the search gets the source as it was.
        attempt = self._firmer(job, unwritable, rewrite=not job.confused)
        targets = {demands[at].term.target for at in binding}
        required = [term for term in attempt.shield.terms if term.target in targets]
        required += job.sentence.terms(job.given(unplaced_too=True) - self._given(job))
        banned = [word for own in demands for word in own.forbidden] if job.force else []
        return attempt, attempt.constrained(required, banned)

    def run(self, jobs: list[Job]) -> None:
        self._pass(jobs, self._free)
        self._pass(jobs, self._with_hints)
        for job in jobs:
            job.hinted = job.missing(job.candidates[0]) - job.missing(job.best) - job.binding
        self._pass(jobs, self._rewritten)
        self._pass(jobs, self._covered)
        self._pass(jobs, self._constrained)
        make_agree(self.model, self.decoding, jobs)
