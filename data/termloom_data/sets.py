"""The training, development and test sets in WMT23's three modes (VARCO-MT table 1 and section 3.5).

Beside them are D-LCNMT's simulated constraints and their inventory.
"""

import random
from collections.abc import Iterable
from pathlib import Path

import polars as pl

from termloom_data.formats.constraints import Constraints, write_constraints, write_inventory
from termloom_data.formats.sets import MODES, Example, write_set
from termloom_data.languages import Languages
from termloom_data.split import SPLITS
from termloom_data.stage import live
from termloom_data.terms.candidates import Candidate
from termloom_data.terms.constraints import MOST_CONSTRAINTS, Phrase, draw_constraints
from termloom_data.terms.inventory import Inventory
from termloom_data.terms.selection import Selection, draw, select_terms
from termloom_data.terms.settings import TermSettings
from termloom_data.terms.spans import stop_words
from termloom_data.terms.term import Term
from termloom_data.terms.verdicts import Verdicts

VERSION = 3


def _terms(candidates: Iterable[Candidate], stemmed_side: str | None = None) -> list[Term]:
    return [
        Term(
            c.stems if stemmed_side == "source" else c.source,
            c.stems if stemmed_side == "target" else c.target,
            start=c.source_start,
        )
        for c in sorted(candidates, key=lambda candidate: candidate.source_start)
    ]


def fit_for_scoring(term: Term, example: Example, languages: Languages) -> bool:
    """False for a stop word, and for a term that its sentence doesn't have."""
    sides = (term.source, example.source, languages.source), (term.target, example.target, languages.target)
    return all(
        text.lower() in sentence.lower() and not stop_words(language).issuperset(text.lower().split())
        for text, sentence, language in sides
    )


def _example(selection: Selection, mode: int, languages: Languages, settings: TermSettings) -> Example:
    pair = selection.pair
    example = Example(pair["id"], pair["corpus"], pair["source"], pair["target"], [])
    terms = []
    if mode == 2:
        terms = _terms(selection.proper)
    elif mode == 3:
        stemmed_side = settings.mining_side(languages) if settings.form == "stem" else None
        terms = _terms(draw(selection, settings), stemmed_side)
    if pair["split"] != "train":
        terms = [term for term in terms if fit_for_scoring(term, example, languages)]
    return example._replace(terms=terms)


def write_sets(
    folder: Path, pairs: pl.DataFrame, statistics: pl.DataFrame, languages: Languages, settings: TermSettings
) -> None:
    """Nine files. A split has the same sentences in each mode, in an order that the input doesn't affect."""
    verdicts = Verdicts.of(settings, languages)

    def allowed(terms: list[Candidate]) -> list[Candidate]:
        return [term for term in terms if not verdicts.rejects(term.source, term.target)]

    for split in SPLITS:
        own = live(pairs).filter(pl.col("split") == split).sort("id")
        selections = [Selection(p, allowed(a), allowed(b)) for p, a, b in select_terms(own, statistics, settings)]
        for mode in MODES:
            write_set(folder, split, mode, (_example(s, mode, languages, settings) for s in selections))


def write_simulated(folder: Path, pairs: pl.DataFrame, languages: Languages, settings: TermSettings) -> None:
    """Each split's constraints, in the order of its sets. A sentence draws from none to three."""
    verdicts = Verdicts.of(settings, languages)
    for split in SPLITS:
        rows = []
        for id_, found in live(pairs).filter(pl.col("split") == split).sort("id").select("id", "phrases").rows():
            phrases = [Phrase(**own) for own in found if not verdicts.rejects(own["source"], own["target"])]
            order = random.Random(f"{settings.seed} {id_}")
            rows.append(Constraints(phrases, draw_constraints(phrases, order.randint(0, MOST_CONSTRAINTS), order)))
        write_constraints(folder, split, rows)
        if split == "train":
            write_inventory(folder, Inventory.of(phrase for row in rows for phrase in row.phrases))
