"""Writing fuzzy matches after a source, as Bulté and Tezcan do: `Open the page <3> Seite schließen <5> Close`."""

from collections.abc import Sequence

from termloom_data.memory.fuzzy import GAP, ShownMatch
from termloom_models.vocab.vocabulary import FIRST_SLOT, MASK, TERM_START, Vocabulary

_MATCH, _UNSHARED = TERM_START, FIRST_SLOT
"""The tags before a match's translation and before its unshared words. `inline` has no other use for them."""
_MOST_SUBWORDS = 400
_LENGTH_RATIO = 4
"""A match with more than so many times the sentence's subwords costs more than it tells."""


def _encode(vocabulary: Vocabulary, match: ShownMatch) -> list[int]:
    ids = [vocabulary.tags[_MATCH]]
    for number, part in enumerate(match.translation.split(GAP)):
        joined = bool(number) and not part.startswith(" ")
        ids += [vocabulary.tags[MASK]] * bool(number) + vocabulary.encode(
            part.strip(), vocabulary.term_side, joined
        )
    if match.unshared:
        ids += [vocabulary.tags[_UNSHARED], *vocabulary.encode(match.unshared, "source")]
    return ids


def with_matches(
    vocabulary: Vocabulary, source: Sequence[int], matches: Sequence[ShownMatch], max_length: int | None
) -> tuple[int, ...]:
    """Return a framed source with the matches before its end token. One that doesn't fit is left out."""
    ids, room = list(source[:-1]), min(max_length or _MOST_SUBWORDS, _MOST_SUBWORDS)
    for match in matches:
        encoded = _encode(vocabulary, match)
        if len(ids) + len(encoded) < room and len(encoded) <= _LENGTH_RATIO * len(source):
            ids += encoded
    return (*ids, source[-1])
