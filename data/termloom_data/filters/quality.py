"""The quality score: how likely a pair is a translation, from its cosine and from what a cosine misses.

A neighbouring sentence is on the same topic, and a truncated one means much the same. But their numbers,
placeholders and lengths differ, and another line of the corpus often suits them better.
"""

from collections import defaultdict
from itertools import chain
from typing import NamedTuple

import numpy as np
import polars as pl

from termloom_data.encoders.hub import ModelFolder, model_config
from termloom_data.filters.prose import prose
from termloom_data.filters.rules import length
from termloom_data.spill import Parts, SpillBuffer, by_row, in_parts
from termloom_data.text.damage import numbered_like, placeholder_damage
from termloom_data.text.placeholders import MAY_HAVE_PARTS, protected_parts

FEATURES = (
    *("shortfall", "matched", "rival", "better_partner", "lengths", "other_numbers", "extra_number"),
    *("placeholders", "names", "ending", "language_doubt"),
)


class Regression(NamedTuple):
    """A weight for each of `FEATURES`, and the bias. `benchmarks.corpus.filter_quality --fit` fits them."""

    weights: tuple[float, ...]
    bias: float


FOR_MINILM = Regression((-6.3, 1.7, -2.7, -4.2, -4.1, -2.9, -1.3, -5.9, -0.3, -0.9, -2.2), 3.9)
FOR_LABSE = Regression((-13.2, -1.5, -3.1, -3.9, -3.3, -3.6, -1.6, -4.1, -0.4, -1.1, -0.7), 6.9)
_LABSE_SUBWORDS = 501_153
_NEARBY = 200
"""Rivals are sought at least this many pairs up and down, and at most twice as far."""
_BLOCKS = 50
"""A chunk of so many times `_NEARBY` pairs is scored at a time."""
_LEAST_EXPECTED = 0.75
_SENTENCE_LETTERS = 60
_PAIRS_FOR_A_MEDIAN = 20
_BOTH_WAYS = (("source", "target"), ("target", "source"))


def regression_for(model: ModelFolder) -> Regression:
    """Return the weights for a similarity model. LaBSE, in any folder, is known by its vocabulary."""
    return FOR_LABSE if model_config(model).get("vocab_size") == _LABSE_SUBWORDS else FOR_MINILM


def _vectors(column: pl.Series) -> np.ndarray:
    return np.frombuffer(b"".join(column), np.float16).reshape(len(column), -1).astype(np.float32)


def _rival_cosines(pairs: pl.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Return for each pair the best cosine of either side with the opposite side of a nearby pair.

    The second array counts only the rivals that suit this pair at least as well as they suit their partners.
    """
    best, mutual = np.full((2, len(pairs)), -1, np.float32)
    for start in range(0, len(pairs), _NEARBY):
        first = max(start - _NEARBY, 0)
        window = pairs[first : start + 2 * _NEARBY]
        in_window, block = slice(start - first, start - first + _NEARBY), slice(start, start + _NEARBY)
        cosines = _vectors(window["source_vector"]) @ _vectors(window["target_vector"]).T
        for matrix, opposite in ((cosines, "target"), (cosines.T, "source")):
            texts = window[opposite].hash().to_numpy()
            rivals = np.where(texts[in_window, None] == texts, -1, matrix[in_window])
            mutual_rivals = np.where(rivals >= cosines.diagonal() - 0.01, rivals, -1)
            best[block] = np.maximum(best[block], rivals.max(axis=1))
            mutual[block] = np.maximum(mutual[block], mutual_rivals.max(axis=1))
    return best, mutual


def _plain_text(side: str) -> pl.Expr:
    return pl.col(f"{side}_prose")


def _numbers(side: str) -> pl.Expr:
    digits = _plain_text(side).str.replace_all(r"([0-9])[.,\s]([0-9]{3})\b", "$1$2").str.extract_all("[0-9]+")
    return digits.list.eval(pl.element().str.strip_chars_start("0"))


def has_other_placeholders(pairs: pl.DataFrame) -> pl.Series:
    """Tell whether one side has a placeholder that the other lacks. `%2$s` is `%s` in another order."""

    def differ(source: str, target: str) -> bool:
        lost, added, _ = placeholder_damage(numbered_like(source, target), target, strict=False)
        return bool(set(lost) - set(protected_parts(target)) or set(added) - set(protected_parts(source)))

    doubtful = pairs.select(pl.any_horizontal(pl.col("source", "target").str.contains(MAY_HAVE_PARTS))).to_series()
    found = [differ(*pair) for pair in pairs.filter(doubtful).select("source", "target").iter_rows()]
    return doubtful.clone().scatter(doubtful.arg_true(), pl.Series(found, dtype=pl.Boolean))


def _has_unmatched_names(side: str, other: str) -> pl.Expr:
    """Tell whether the other side lacks an acronym, an identifier or, from Chinese text, a Latin word."""
    latin, other_latin = (_plain_text(name).str.extract_all("[A-Za-z][A-Za-z_]+") for name in (side, other))
    identifiers = latin.list.filter(pl.element().str.contains(".[A-Z_]"))
    names = pl.when(pl.col(side).str.contains(r"\p{Han}")).then(latin).otherwise(identifiers)
    singular = pl.element().str.to_lowercase().str.strip_suffix("s")
    return names.list.eval(singular).list.set_difference(other_latin.list.eval(singular)).list.len() > 0


def _measures(pairs: pl.DataFrame) -> pl.DataFrame:
    ratio = ((length(pl.col("source")) + 5) / (length(pl.col("target")) + 5)).log()
    doubted = pl.col("doubted") if "doubted" in pairs.columns else pl.lit(False)
    return pairs.select("corpus", "similarity", ratio=ratio, doubted=doubted)


def _norms(measures: Parts) -> pl.DataFrame:
    """Return each source's `usual` log ratio of lengths, and its `expected` cosine.

    Of a screened corpus, the pairs that were scored only for being in doubt are no fair sample, and don't count.
    """
    by_source = defaultdict(list)
    for part in measures:
        for (name,), rows in part.partition_by("corpus", as_dict=True, include_key=False).items():
            by_source[name].append(rows)
    usual = pl.col("ratio").median() * pl.len() / (pl.len() + _PAIRS_FOR_A_MEDIAN)
    # Literal translations have higher cosines than free ones, so a source is held to its own better pairs.
    expected = pl.col("similarity").quantile(0.75).clip(lower_bound=_LEAST_EXPECTED)
    return pl.concat(
        pl.concat(rows)
        .filter(~pl.col("doubted") | pl.col("doubted").all())
        .select(corpus=pl.lit(name), usual=usual, expected=expected)
        for name, rows in by_source.items()
    )


def quality_features(pairs: pl.DataFrame, norms: pl.DataFrame | None = None) -> pl.DataFrame:
    """Return the `FEATURES`. The pairs have a cosine, and are in the corpus's order."""
    best, mutual = (pl.lit(pl.Series(values)) for values in _rival_cosines(pairs))
    cosine, source, target = pl.col("similarity"), length(pl.col("source")), length(pl.col("target"))
    measures = _measures(pairs)
    plain = {f"{side}_prose": prose(pl.col(side)).str.normalize("NFKC") for side in ("source", "target")}
    pairs = pairs.with_columns(measures["ratio"], placeholders=has_other_placeholders(pairs), **plain)
    pairs = pairs.join(_norms([measures]) if norms is None else norms, on="corpus", maintain_order="left")
    ratio, usual, expected = pl.col("ratio"), pl.col("usual"), pl.col("expected")
    # A few words may be rightly translated and yet have a low cosine.
    wordy = (pl.max_horizontal(source, target) / _SENTENCE_LETTERS).clip(upper_bound=1).sqrt()
    unmatched = [_numbers(a).list.set_difference(_numbers(b)).list.len() > 0 for a, b in _BOTH_WAYS]
    ends = [pl.col(side).str.contains(r"[.!?。！？…]\W{0,2}$") for side in ("source", "target")]
    return pairs.select(
        shortfall=(expected - cosine) * wordy,
        matched="matched",
        rival=(best - 0.5).clip(0) * (best > cosine),
        better_partner=(mutual - 0.5).clip(0) * (mutual > cosine),
        lengths=(ratio - usual).abs(),
        other_numbers=unmatched[0] & unmatched[1],
        extra_number=unmatched[0] ^ unmatched[1],
        placeholders="placeholders",
        names=pl.any_horizontal(_has_unmatched_names(*sides) for sides in _BOTH_WAYS),
        ending=ends[0] != ends[1],
        language_doubt="language_doubt" if "language_doubt" in pairs.columns else pl.lit(0.0),
    ).cast(pl.Float32)


def corpus_quality(parts: Parts, rows: int, regression: Regression = FOR_MINILM) -> pl.Series:
    """Return the quality, from 0 to 1, of each of the corpus's `rows`. A pair with no cosine gets a null.

    The parts are read once.
    """
    measures = SpillBuffer()

    def scored(part: pl.DataFrame) -> pl.DataFrame:
        part = part.filter(pl.col("similarity").is_not_null())
        measures.add(_measures(part))
        return part

    chunks = in_parts(by_row(map(scored, parts), rows), _NEARBY * _BLOCKS)
    quality, chunk = np.full(rows, np.nan, np.float32), next(chunks)
    if len(chunk):
        before, norms = chunk.clear(), _norms(measures)
        # A chunk is scored with the ends of its neighbours, since its pairs may have rivals there.
        for after in chain(chunks, [chunk.clear()]):
            features = quality_features(pl.concat([before, chunk, after[:_NEARBY]]), norms).slice(
                len(before), len(chunk)
            )
            logits = features.select(FEATURES).to_numpy() @ regression.weights + regression.bias
            quality[chunk["row"].to_numpy()] = 1 / (1 + np.exp(-logits))
            before, chunk = chunk[-_NEARBY:], after
    return pl.Series("quality", quality, nan_to_null=True)
