"""The order in which terms are reviewed, and searching and filtering them."""

import logging
import math
from collections.abc import Collection, Iterator
from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple

from termloom.web.core.protocol import Fields
from termloom_data.errors import InputError, check_format
from termloom_data.files import read_json, write_json
from termloom_data.formats.tables.findings import read_findings
from termloom_data.glossary.changes import inconsistencies
from termloom_data.glossary.reviewed import ReviewedGlossary, ReviewedTerm
from termloom_data.text.normalisation import unaccented

log = logging.getLogger("termloom")
LAST_REVIEW_FORMAT = 1
_RIVAL_WEIGHT = 2


class Selection(Fields):
    """The page's search, filters and order."""

    search: str = ""
    state: Literal["open", "approved", "rejected", "all"] = "open"
    only: str = ""
    """`new`, `rivals`, `agreed` for terms with no rivals, or a kind of entry."""
    order: Literal["useful", "frequent", "alphabet"] = "useful"


class TermFacts(NamedTuple):
    """What the corpus says of a term. No verdict changes it, so a term keeps its place in the queue."""

    pairs: int = 0
    kind: str = "glossary"
    new: bool = False
    rivals: bool = False
    usefulness: float = 0.0
    searched: str = ""


class LastReview:
    """The terms that the glossary had when it was last reviewed. Any other term is new."""

    def __init__(self, path: Path, build: Path | None, terms: Collection[str]) -> None:
        self._path, self._build, self._terms = path, build, terms
        self._is_noted = False
        self.new = self._new_terms() if build else set()

    def _new_terms(self) -> set[str]:
        assert self._build
        try:
            stored = read_json(self._path)
            check_format(stored["format"], LAST_REVIEW_FORMAT, self._path)
            self._is_noted = stored["build"] == self._build.name
            return set(stored["new"]) if self._is_noted else set(self._terms) - set(stored["terms"])
        except FileNotFoundError:
            pass
        except (ValueError, KeyError, TypeError, InputError):
            log.warning("%s: it can't be read, so the terms that the last rebuild added count as new.", self._path)
        changes = self._build / "data" / "glossary-changes.tsv"
        return (
            {row["source"] for row in read_findings(changes) if row["change"] == "added"}
            if changes.exists()
            else set()
        )

    def note(self) -> None:
        """Note that this build is being reviewed. Its new terms stay new until another build comes."""
        if self._build and not self._is_noted:
            terms = {"new": sorted(self.new), "terms": sorted(self._terms)}
            write_json(self._path, {"format": LAST_REVIEW_FORMAT, "build": self._build.name} | terms)
            self._is_noted = True


def _plain(text: str) -> str:
    return text.lower() if text.isascii() else unaccented(text.lower())


class Ranking:
    """One build's terms, in each order."""

    def __init__(self, glossary: ReviewedGlossary, new: Collection[str]) -> None:
        self.glossary, self._facts = glossary, dict[str, TermFacts]()
        for key, senses in glossary.mined.items():
            count, rivals = sum(sense.count for sense in senses), len(senses) > 1 and bool(inconsistencies(senses))
            # The score says how much of a term it is, so that everyday words don't lead by their count alone.
            usefulness = math.sqrt(count * max(senses[0].score, 0.1)) * (_RIVAL_WEIGHT if rivals else 1)
            searched = _plain("\n".join([senses[0].source, *(sense.target for sense in senses)]))
            self._facts[key] = TermFacts(
                count, senses[0].kind, senses[0].source in new, rivals, usefulness, searched
            )
        facts = self._facts
        self._orders = {
            "useful": sorted(facts, key=lambda key: (not facts[key].new, -facts[key].usefulness)),
            "frequent": sorted(facts, key=lambda key: -facts[key].pairs),
        }

    @cached_property
    def kinds(self) -> list[str]:
        return sorted({facts.kind for facts in self._facts.values()})

    def facts(self, key: str) -> TermFacts:
        return self._facts.get(key) or TermFacts()

    def _searched(self, key: str, term: ReviewedTerm) -> str:
        given = (text for sense in (*term.termbase, *term.verdicts) for text in (sense.source, sense.target))
        mined = self.facts(key).searched
        return f"\n{mined}\n{_plain(chr(10).join(given))}\n" if term.termbase or term.verdicts else f"\n{mined}\n"

    def _ordered(self, selection: Selection) -> list[str]:
        terms, wanted = self.glossary.terms, _plain(selection.search.strip())
        if selection.order == "alphabet":
            keys = sorted(terms)
        else:
            keys = [*self._orders[selection.order], *(key for key in terms if key not in self._facts)]
        if not wanted:
            return keys
        found = {key: text for key in keys if wanted in (text := self._searched(key, terms[key]))}
        return sorted(found, key=lambda key: f"\n{wanted}\n" not in found[key])

    def select(self, selection: Selection) -> Iterator[tuple[int, str]]:
        """Yield the keys of the selected terms. Each has its place in the order, which verdicts don't move."""
        terms, state, only = self.glossary.terms, selection.state, selection.only
        for place, key in enumerate(self._ordered(selection)):
            if state in ("all", terms[key].state):
                facts = self.facts(key)
                if not only or only in (facts.kind, "rivals" if facts.rivals else "agreed", "new" * facts.new):
                    yield place, key
