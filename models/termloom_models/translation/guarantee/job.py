"""A sentence on its way through the passes of the guarantee, and the choice of its best translation."""

from collections.abc import Iterator, Sequence
from itertools import tee

from termloom_data.audit.meaning import Judgement
from termloom_data.matching.compliance import check_compliance
from termloom_data.matching.demand import Demand
from termloom_models.chat.briefing import Failure
from termloom_models.translation.guarantee.attempt import Candidate, Sentence


def _binding(demands: Sequence[Demand]) -> set[int]:
    """Return the terms that are owed. One that may have another meaning here is only reported."""
    return {i for i, one in enumerate(demands) if one.binding and one.term.target and one.doubt != "meaning"}


class Job:
    """The work of translating one sentence. Its sets of numbers hold indices of the sentence's demands."""

    first: Candidate
    """The free translation: the backend's best answer in the first pass that gave a translation."""
    best: Candidate
    """The best so far. Of equally good ones it is the earliest."""

    def __init__(self, sentence: Sentence, force: bool) -> None:
        self.sentence, self.force = sentence, force
        self.binding = _binding(sentence.demands)
        self.helpful_hints: set[int] = set()
        self.passes = 0
        self.failures: list[Failure] = []
        """Why each answer that was no translation has failed."""
        self.orders: Sequence[str] = ()
        """What the backend was last told to mend."""
        self.judgement: Judgement | None = None
        """What the judge of meaning makes of the best translation."""
        self._beam: Iterator[Candidate] = iter(())
        """The candidates of the pass that gave the best one. Each is read only when it is needed."""

    def missing_hints(self, candidate: Candidate) -> set[int]:
        return {index for index in self.missing(candidate) if not self.sentence.demands[index].binding}

    def revise(self, demands: Sequence[Demand], language: str) -> None:
        """Take the demands that the free translation has shown to be the true ones."""
        self.sentence = self.sentence._replace(demands=demands)
        before, self.binding = self.binding, _binding(demands)
        self.first, best = (
            one._replace(compliance=check_compliance(one.text, demands, language, strict=True))
            for one in (self.first, self.best)
        )
        # The best was picked for having the terms, one of which may not be owed after all.
        self.best, self._beam = self.first if before - self.binding else best, iter(())

    def add_pass(self, candidates: Iterator[Candidate]) -> None:
        """Take the candidates of one pass, the best first. The others are read only if that one has a flaw."""
        candidates, beam = tee(candidates)
        top = next(candidates)
        self.failures += filter(None, [top.failure])
        if not self.passes or (self.best.failure and not top.failure):
            self.first = self.best = top
        self.passes += 1
        flawed = top.garbled or top.reordered or top.too_long or top.misaddresses
        flawed = flawed or bool(self.faults(top) or self._repeats(top) or self._split_verbs(top))
        earlier, offered = self.best, [*(() if top is self.best else [top]), *(candidates if flawed else ())]
        self.best = min(earlier, *offered, key=self._cost) if offered else earlier
        if self.best is top or self.best is not earlier:
            self._beam = beam

    def runners_up(self) -> list[Candidate]:
        """Return the beam's other candidates that are no worse than the best, unless the best had to be mended."""
        beam = {candidate.text: candidate for candidate in self._beam}
        others = beam.values() if beam.pop(self.best.text, None) else ()
        return [candidate for candidate in others if self._cost(candidate) <= self._cost(self.best)]

    def rivals(self, other: "Job") -> bool:
        """Return whether this job has another translation of the sentence than that one, and no worse a one."""
        return self.best.text != other.best.text and self._cost(self.best)[:-2] <= other._cost(other.best)[:-2]

    def prefer(self, candidate: Candidate) -> None:
        """Take this candidate in the place of the best, if it is no worse and is better than the first."""
        self.best = min(self.first, candidate, self.best, key=self._cost)

    def missing(self, candidate: Candidate) -> set[int]:
        return candidate.compliance.missing(self.sentence.demands)

    def owed(self, candidate: Candidate) -> set[int]:
        """Return the terms to force: those that the candidate lacks, or renders with a forbidden word."""
        wrong = self.missing(candidate) | {index for index, _ in candidate.compliance.forbidden}
        return wrong & self.binding if self.force else set()

    def faults(self, candidate: Candidate) -> int:
        """Count what the guarantee rules out: damaged placeholders and numbers, loops, and faults of terms."""
        of_terms = len(self.missing(candidate) & self.binding) + len(candidate.compliance.forbidden)
        numbers = max(len(candidate.lost_numbers), len(candidate.added_numbers))
        return candidate.damaged + numbers + bool(candidate.degenerate) + of_terms * self.force

    @property
    def has_faults(self) -> bool:
        """Whether the best translation has a fault, or a flaw that a backend can be told to mend."""
        best = self.best
        return bool(self.faults(best)) or best.reordered or best.too_long or best.misaddresses

    def _repeats(self, candidate: Candidate) -> int:
        """Count the blemishes, and the repeats of terms that forcing has added.

        A word may rightly stand more often than its term, so what the free translation repeats doesn't count.
        """
        surplus, at_first = (
            one.compliance.surplus(one.text, self.sentence.demands) for one in (candidate, self.first)
        )
        return max(surplus - at_first, 0) + candidate.blemishes

    def _split_verbs(self, candidate: Candidate) -> int:
        return sum(met.place.apart for met in candidate.compliance.met if met) * self.force

    def _cost(self, candidate: Candidate) -> tuple[int, ...]:
        return (
            bool(candidate.failure),
            self.faults(candidate) - bool(candidate.degenerate),
            bool(candidate.degenerate),
            candidate.garbled,
            candidate.reordered,
            self._repeats(candidate),
            candidate.too_long,
            candidate.misaddresses,
            len(self.missing_hints(candidate)),
            self._split_verbs(candidate),
        )

    @property
    def gained(self) -> set[int]:
        """The terms that the free translation lacked, and the best one has."""
        return {index for index in self.missing(self.first) if self.best.compliance.met[index]}

    @property
    def forced(self) -> set[int]:
        return self.gained & self.binding if self.force else set()

    @property
    def garbled_by_force(self) -> bool:
        return self.best.garbled and not self.first.garbled

    @property
    def unplaced(self) -> set[int]:
        """The binding terms that the sentence doesn't show, and that no other term's translation contains.

        One inside a longer term's translation comes with that. Given too, it would be written twice.
        """
        demands = self.sentence.demands
        placed = [demand.term.target.lower() for demand in demands if demand.span]
        return {
            index
            for index in self.binding
            if not demands[index].span and all(demands[index].term.target.lower() not in other for other in placed)
        }
