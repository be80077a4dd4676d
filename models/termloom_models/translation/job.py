"""A sentence on its way through the passes, and which of its translations is the best."""

from dataclasses import dataclass, field

from termloom_models.translation.attempt import Candidate, Sentence


@dataclass
class Job:
    """A sentence, and its translations so far."""

    sentence: Sentence
    force: bool
    candidates: list[Candidate] = field(default_factory=list)
    """The first is the free translation."""
    passes: int = 0
    hinted: set[int] = field(default_factory=set)
    """The hints that have helped."""

    @property
    def binding(self) -> set[int]:
        return {at for at, own in enumerate(self.sentence.demands) if own.binding and own.term.target}

    def missing(self, candidate: Candidate) -> set[int]:
        pairs = zip(self.sentence.demands, candidate.compliance.met, strict=True)
        return {at for at, (demand, met) in enumerate(pairs) if demand.term.target and not met}

    def owed(self, candidate: Candidate) -> set[int]:
        """The terms to force: those that it lacks, and those for which it has a forbidden translation."""
        astray = self.missing(candidate) | {at for at, _ in candidate.compliance.forbidden}
        return astray & self.binding if self.force else set()

    def faults(self, candidate: Candidate) -> int:
        """What the guarantee rules out."""
        of_terms = len(self.missing(candidate) & self.binding) + len(candidate.compliance.forbidden)
        return candidate.damaged + of_terms * self.force

    def repeats(self, candidate: Candidate) -> int:
        """A word may rightly stand more often than its term, so only what forcing adds to that counts."""
        added = max(candidate.compliance.surplus - self.candidates[0].compliance.surplus, 0)
        return added + candidate.blemishes

    def _cost(self, candidate: Candidate) -> tuple[int, ...]:
        apart = sum(bool(own and own.place.apart) for own in candidate.compliance.met) * self.force
        form = candidate.garbled, candidate.reordered, self.repeats(candidate)
        return self.faults(candidate), *form, len(self.missing(candidate) - self.binding), apart

    @property
    def best(self) -> Candidate:
        """Of equally good ones, the earliest."""
        return min(self.candidates, key=self._cost)

    @property
    def forced(self) -> set[int]:
        """The terms that the free translation lacked, and the best has."""
        return (self.missing(self.candidates[0]) - self.missing(self.best)) & self.binding if self.force else set()

    @property
    def confused(self) -> bool:
        """Whether forcing has garbled a sentence that the free translation had not."""
        return self.best.garbled and not self.candidates[0].garbled

    def prefer(self, candidate: Candidate) -> None:
        """Put it before all that are no better."""
        self.candidates.insert(1, candidate)

    def given(self, unplaced_too: bool) -> set[int]:
        """The terms that the network is told of.

        One inside a longer term's translation comes with that. Given too, it would be written twice.
        """
        demands = self.sentence.demands
        placed = [own.term.target.lower() for own in demands if own.span]
        apart = {
            at for at, own in enumerate(demands) if all(own.term.target.lower() not in other for other in placed)
        }
        return {at for at in self.binding if demands[at].span or (unplaced_too and at in apart)} | self.hinted
