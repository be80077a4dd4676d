"""TERm: the translation edit rate, where an edit on a token of the reference's terms costs 2."""

from collections.abc import Collection, Sequence

from sacrebleu.metrics import lib_ter

_TERM_COST = 2


def _distance(output: Sequence[str], reference: Sequence[str], costs: Sequence[int]) -> int:
    """Replacing or leaving out a reference token has that token's cost. A token too many costs 1."""
    row = list(range(len(output) + 1))
    for wanted, cost in zip(reference, costs, strict=True):
        previous, row = row, [row[0] + cost]
        for at, token in enumerate(output):
            row.append(min(previous[at] + cost * (token != wanted), previous[at + 1] + cost, row[at] + 1))
    return row[-1]


def term_edit_rate(output: Sequence[str], reference: Sequence[str], in_terms: Collection[int]) -> float:
    """Edits for each token of the reference. sacrebleu chooses the shifts, as for TER, and each costs 1."""
    if not reference:
        return float(bool(output))
    costs = [_TERM_COST if at in in_terms else 1 for at in range(len(reference))]
    shifted, plain = list(output), lib_ter.BeamEditDistance(list(reference))
    cheapest, shifts, checked = _distance(shifted, reference, costs), 0, 0
    while True:
        gain, shifted, checked = lib_ter._shift(shifted, list(reference), plain, checked)
        if gain <= 0 or checked >= lib_ter._MAX_SHIFT_CANDIDATES:
            return cheapest / len(reference)
        shifts += 1
        cheapest = min(cheapest, shifts + _distance(shifted, reference, costs))
