"""What to tell the user of a glossary: how it differs from the last one, and where the corpus is of two minds."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from termloom_data.glossary.entries import Sense, by_term
from termloom_data.text.tokens import term_key

_RIVAL_PAIRS, _RIVAL_SHARE = 2, 0.15
"""What a mined sense needs to count as a rival to another mined one."""
CHANGES = ("translation", "status", "senses", "added", "removed")


class Change(NamedTuple):
    change: str
    """One of `CHANGES`. `translation` is of the best sense, and `senses` of any other."""
    source: str
    before: str
    after: str


class Inconsistency(NamedTuple):
    """One sense of a term that the corpus translates in rival ways."""

    source: str
    target: str
    status: str
    pairs: int
    percent: int
    example_source: str
    example_target: str


def _targets(senses: Sequence[Sense]) -> str:
    return " | ".join(sense.target for sense in senses)


def _change(old: Sequence[Sense], new: Sequence[Sense]) -> Change | None:
    source = (new or old)[0].source
    if not old or not new:
        return Change("added" if new else "removed", source, _targets(old), _targets(new))
    if old[0].target != new[0].target:
        return Change("translation", source, _targets(old), _targets(new))
    if old[0].status != new[0].status:
        return Change("status", source, *(f"{own[0].target} ({own[0].status})" for own in (old, new)))
    if {(s.target, s.status) for s in old} != {(s.target, s.status) for s in new}:
        return Change("senses", source, _targets(old), _targets(new))
    return None


def changes(before: Iterable[Sense], after: Iterable[Sense]) -> list[Change]:
    """A row for each term that differs, other than in its counts, score or examples. The weightiest come first."""
    old, new = by_term(before, term_key), by_term(after, term_key)
    found = filter(None, (_change(old[term], new[term]) for term in {**new, **old}))
    return sorted(found, key=lambda row: CHANGES.index(row.change))


def summarise_changes(kinds: Iterable[str]) -> str:
    """The changes in a line."""
    counts = Counter(kinds)
    words = {
        "added": "added",
        "removed": "removed",
        "translation": "with another best translation",
        "senses": "with other senses",
        "status": "with another status",
    }
    parts = [f"{counts[kind]:,} {said}" for kind, said in words.items() if counts[kind]]
    return f"terms changed: {', '.join(parts)}" if parts else "no term changed"


def inconsistencies(senses: Iterable[Sense]) -> list[Inconsistency]:
    """Terms with rival senses, those with the most pairs astray first. Any mined sense rivals an approved one."""
    found = []
    for own in by_term((sense for sense in senses if sense.status != "forbidden"), term_key).values():
        total = sum(sense.count for sense in own)
        least = 1 if own[0].status == "approved" else max(_RIVAL_PAIRS, _RIVAL_SHARE * total)
        if rivals := [sense for sense in own[1:] if sense.status == "mined" and sense.count >= least]:
            shown = [sense for sense in own if sense is own[0] or sense in rivals or sense.status == "approved"]
            rows = [
                Inconsistency(
                    s.source,
                    s.target,
                    s.status,
                    s.count,
                    round(100 * s.count / total),
                    s.example_source,
                    s.example_target,
                )
                for s in shown
            ]
            # Everyday words have many translations by nature, so a term's score counts too.
            astray = sum(sense.count for sense in rivals) ** 0.5 * max(sense.score for sense in own)
            found.append((own[0].status != "approved", -astray, rows))
    return [row for *_, rows in sorted(found) for row in rows]
