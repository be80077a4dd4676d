"""The similarity filter. The cosine of the two sides' sentence vectors shows whether they mean the same."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar, Self

import polars as pl
from pydantic import Field, model_validator

from termloom_data.encoders.hub import ModelFolder, find_model
from termloom_data.filters.rules import drop, length
from termloom_data.settings import Settings

if TYPE_CHECKING:
    from termloom_data.encoders.sentences import EncodedSentence

FOR_QUALITY = ("matched", "source_vector", "target_vector", "doubted")
_LETTERS_OF_A_WORD = 5
_SCHEMA = pl.Schema(
    {"similarity": pl.Float32, "matched": pl.Float32, "source_vector": pl.Binary, "target_vector": pl.Binary}
)


class SimilaritySettings(Settings):
    """The band of cosine similarity that a pair must lie in, and the quality that it must reach."""

    enabled: bool = True
    """Drop pairs outside the band."""
    model: str = "sentence-transformers/LaBSE"
    """A sentence-transformers model: a Hugging Face name or a folder."""
    min: float = Field(0.7, ge=-1, le=1)
    """Less similar pairs are dropped. Each model needs its own value."""
    max: float = Field(1.0, ge=-1, le=1)
    """More similar pairs are dropped. Just under 1, it drops untranslated copies."""
    min_quality: float = Field(0.0, ge=0, le=1)
    """The lowest quality kept. It weighs the cosine with lengths, numbers and nearby pairs. 0 keeps all."""
    screen: bool = False
    """Link all pairs with LaBSE's lowest three layers, and score only those in doubt. It suits a large corpus."""

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.min > self.max:
            raise ValueError(f"min ({self.min}) is above max ({self.max}), so no pair could be kept")
        return self


def both_sides(pairs: pl.DataFrame) -> list[str]:
    """Return the pairs' texts, with each source followed by its target."""
    return [text for pair in pairs.select("source", "target").iter_rows() for text in pair]


def similarity_columns(sides: "Sequence[EncodedSentence]") -> pl.DataFrame:
    """Return the stage's columns, from the encoded texts of `both_sides`."""
    rows = []
    for source, target in zip(sides[::2], sides[1::2], strict=True):
        cosine = float((source.vector @ target.vector).clamp(-1, 1))
        vectors = (side.vector.half().numpy().tobytes() for side in (source, target))
        rows.append((cosine, source.matched_share(target), *vectors))
    return pl.DataFrame(rows, _SCHEMA, orient="row")


@dataclass(frozen=True)
class SimilarityScorer:
    """The stage that adds `similarity`, the share of subwords `matched`, and each side's vector."""

    model: ModelFolder
    name: ClassVar[str] = "similarity"
    version: ClassVar[int] = 2
    needs: ClassVar[tuple[str, ...]] = ("source", "target")

    @classmethod
    def of(cls, settings: SimilaritySettings) -> Self:
        return cls(find_model(settings.model, "similarity.model", for_sentences=True))

    def identity(self) -> dict[str, object]:
        return {"model": self.model.identity()}

    def __call__(self, pairs: pl.DataFrame) -> pl.DataFrame:
        from termloom_data.encoders.sentences import sentence_encoder

        model = sentence_encoder(self.model)
        words = pairs.select((length(pl.col("source")) + length(pl.col("target"))) // _LETTERS_OF_A_WORD)
        chunks = (
            model.encode(both_sides(pairs[chunk]), paired=True)
            for chunk in model.encoder.chunks(words.to_series())
        )
        return pl.concat([similarity_columns([]), *map(similarity_columns, chunks)])


def accept_similarity(pairs: pl.DataFrame, settings: SimilaritySettings, quality: pl.Series) -> pl.DataFrame:
    """Drop the pairs whose cosine is outside the band, or whose quality is too low.

    `quality` is the result of `corpus_quality`. It becomes a column, in the place of those that it was made from.
    """
    pairs = pairs.with_columns(quality.gather(pairs["row"])).drop(FOR_QUALITY, strict=False)
    pairs = drop(pairs, pl.col("similarity") < settings.min, "low_similarity")
    pairs = drop(pairs, pl.col("similarity") > settings.max, "high_similarity")
    return drop(pairs, pl.col("quality") < settings.min_quality, "low_quality")
