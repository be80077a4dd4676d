"""Tuning the aligner on a corpus, with no gold links.

The untuned aligner's confident links show the directions in which a word and its translation differ: the two
languages' spelling and grammar. The adapter shrinks those directions, so that meaning is what is left to compare.
The encoder's weights stay as they are, and so tuning costs one forward pass over a sample.
"""

import logging
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from termloom_data.alignment.aligner import Aligner
from termloom_data.alignment.tuned import Adapter, save_adapter
from termloom_data.errors import InputError
from termloom_data.progress import progress
from termloom_data.text.normalisation import pair_id

if TYPE_CHECKING:
    from termloom_data.alignment.links import WordPair

log = logging.getLogger("termloom")
_SAMPLE_WORDS = 60_000
_CONFIDENT = 0.5
_SHRINKAGE = 0.3
"""Added to every direction's share of the differences. Fewer links than directions add more."""


def _sample(pairs: Iterable["WordPair"]) -> list["WordPair"]:
    """Take distinct pairs in the order of their hashes, so that the corpus's order doesn't matter."""
    by_hash: dict[str, WordPair] = {}
    for source, target in pairs:
        if source and target:
            by_hash[pair_id(" ".join(source), " ".join(target))] = source, target
        if len(by_hash) > _SAMPLE_WORDS:  # A pair has two words at least, so half of these are enough.
            by_hash = dict(sorted(by_hash.items())[: _SAMPLE_WORDS // 2])
    chosen, words = [], 0
    for _, (source, target) in sorted(by_hash.items()):
        if words < _SAMPLE_WORDS:
            chosen.append((source, target))
            words += len(source) + len(target)
    return chosen


def _learn_adapter(aligner: Aligner, pairs: Sequence["WordPair"]) -> Adapter:
    import torch

    from termloom_data.alignment.context import link_probabilities
    from termloom_data.alignment.links import encoded_chunks, word_encoder, word_vectors

    encoder = word_encoder(aligner.model, aligner.layer)
    width = 2 * encoder.width
    scatter, links = torch.zeros(width, width), 0
    with progress("tune the aligner", len(pairs)) as advance:
        for chunk in encoded_chunks(encoder, pairs, aligner.layers(is_tuned=True)):
            linkable = [pair for pair in chunk if all(side.word_numbers for side in pair)]
            vectors = [[word_vectors(encoder, side) for side in pair] for pair in linkable]
            for (source, target), probabilities in zip(vectors, link_probabilities(vectors), strict=True):
                rows, columns = (probabilities > _CONFIDENT).nonzero().T
                differences = source.whole[rows] - target.whole[columns]
                scatter.addmm_(differences.T, differences)
                links += len(rows)
            advance(len(chunk))
    if not links:
        raise InputError("The corpus gives the aligner no links to learn from. Check that its sides have text.")
    spread, directions = torch.linalg.eigh(scatter)
    shares = spread.clamp(min=0) / spread.mean().clamp(min=1e-6)
    log.info("The aligner learned from %s links in %s pairs.", f"{links:,}", f"{len(pairs):,}")
    return Adapter((directions * (shares + _SHRINKAGE + width / links).rsqrt()).contiguous().numpy())


def tune(aligner: Aligner, pairs: Callable[[], Iterable["WordPair"]], path: Path | None) -> Aligner:
    """Return the aligner with an adapter. If it has none, one is learned from the pairs and saved to `path`."""
    if aligner.adapter:
        return aligner
    adapter = _learn_adapter(aligner, _sample(pairs()))
    if path:
        save_adapter(path, adapter, aligner.model, aligner.layer)
    return replace(aligner, adapter=adapter)
