"""A glossary under review, in which a new verdict is applied to its term alone."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

from termloom_data.glossary.entries import VERBATIM, Sense, by_term
from termloom_data.glossary.verdicts import Verdicts
from termloom_data.morphology import morphology_of
from termloom_data.text.languages import Languages
from termloom_data.text.tokens import term_key

ReviewState = Literal["open", "approved", "rejected"]


class ReviewedTerm(NamedTuple):
    """One term, with every verdict on it applied."""

    source: str
    state: ReviewState
    """It is `open` while it has a mined sense and no approved one."""
    senses: Sequence[Sense]
    """What a rebuild would write: the approved senses, the mined ones and the forbidden ones."""
    rejected: Sequence[Sense] = ()
    termbase: Sequence[Sense] = ()
    verdicts: Sequence[Sense] = ()


def as_mined(glossary: Iterable[Sense]) -> list[Sense]:
    """Return the senses of a built glossary that the corpus shows, without the verdicts that it was built with."""
    return [
        sense
        if sense.status == "mined"
        else replace(sense, status="mined", kind="glossary" if sense.kind == VERBATIM else sense.kind)
        for sense in glossary
        if sense.status == "mined" or (sense.status == "approved" and sense.count)
    ]


class ReviewedGlossary:
    """Mined senses, a termbase and a review. `terms` has each term by its key, and never changes their order."""

    def __init__(self, mined: Sequence[Sense], termbase: Sequence[Sense], languages: Languages) -> None:
        self._languages, self._keys = languages, dict[str, str]()
        self._known = {word for sense in (*termbase, *mined) for word in sense.source.lower().split()}
        self.mined, self._termbase = dict(by_term(mined, self.key)), dict(by_term(termbase, self.key))
        self._review: dict[str, list[Sense]] = {}
        self.terms: dict[str, ReviewedTerm] = {}
        self._judge({**self.mined, **self._termbase})

    def key(self, source: str) -> str:
        """Return the key that all forms of a term share."""
        if source not in self._keys:
            base = morphology_of(self._languages.source).base_key(source, known=self._known)
            self._keys[source] = term_key(base)
        return self._keys[source]

    def _judged(self, mined: Sequence[Sense], termbase: Sequence[Sense], review: Sequence[Sense]) -> ReviewedTerm:
        if not termbase and not review:
            return ReviewedTerm(mined[0].source, "open", mined)
        senses, sense_key = Verdicts(termbase, review, self._languages).apply(mined), self._sense_key
        statuses, kept = {sense.status for sense in senses}, set(map(sense_key, senses))
        counted = {sense_key(sense): sense for sense in reversed(mined)}
        known = {sense_key(sense): sense for sense in (*termbase, *review) if sense.target} | counted
        return ReviewedTerm(
            [*termbase, *mined, *review][0].source,
            "approved" if "approved" in statuses else "open" if "mined" in statuses else "rejected",
            senses,
            [replace(sense, status="rejected") for key, sense in known.items() if key not in kept],
            termbase,
            review,
        )

    def _sense_key(self, sense: Sense) -> str:
        return morphology_of(self._languages.target).sense_key(sense.target)

    def _judge(self, keys: Iterable[str]) -> None:
        for key in keys:
            parts = self.mined.get(key, ()), self._termbase.get(key, ()), self._review.get(key, ())
            if any(parts):
                self.terms[key] = self._judged(*parts)
            else:
                del self.terms[key]

    def set_review(self, verdicts: Sequence[Sense]) -> None:
        """Take these verdicts in the place of all earlier ones."""
        before, self._review = self._review, dict(by_term(verdicts, self.key))
        self._judge([key for key in before | self._review if before.get(key) != self._review.get(key)])

    def add(self, verdicts: Sequence[Sense]) -> None:
        for key, added in by_term(verdicts, self.key).items():
            self._review[key] = [*self._review.get(key, ()), *added]
            self._judge([key])

    def senses(self) -> list[Sense]:
        return [sense for term in self.terms.values() for sense in term.senses]

    def all_senses(self, key: str) -> list[Sense]:
        """Return a term's senses, the refused ones too, each with its count. No verdict changes their order."""
        mined = {self._sense_key(sense): sense for sense in reversed(self.mined.get(key, ()))}
        senses = []
        for sense in (*self.terms[key].senses, *self.terms[key].rejected):
            same = mined.get(self._sense_key(sense), sense)
            examples = same.example_source, same.example_target
            senses.append(replace(sense, count=same.count, example_source=examples[0], example_target=examples[1]))
        return sorted(senses, key=lambda sense: (-sense.count, sense.target))

    def decided_by_termbase(self, verdict: Sense) -> bool:
        """Return whether the termbase has this sense, or one that a verdict on the whole term would drop."""
        listed = self._termbase.get(self.key(verdict.source), ())
        if not verdict.target or verdict.kind == VERBATIM:
            return any(sense.status == "approved" for sense in listed)
        return self._sense_key(verdict) in map(self._sense_key, listed)
