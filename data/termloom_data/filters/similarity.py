"""Do the two sides mean the same? The cosine of their sentence vectors says."""

from dataclasses import dataclass
from typing import ClassVar, Self

import polars as pl
from pydantic import Field, model_validator

from termloom_data.encoders.hub import ModelFolder, find_model
from termloom_data.filters.rules import drop
from termloom_data.settings import Settings


class SimilaritySettings(Settings):
    """The band of cosine similarity that a pair must lie in."""

    enabled: bool = True
    """Drop pairs outside the band."""
    model: str = "sentence-transformers/LaBSE"
    """A sentence-transformers model: a Hugging Face name or a folder."""
    min: float = Field(0.7, ge=-1, le=1)
    """Less similar pairs are dropped. Each model needs its own value."""
    max: float = Field(1.0, ge=-1, le=1)
    """More similar pairs are dropped. Just under 1, it drops untranslated copies."""

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.min > self.max:
            raise ValueError(f"min ({self.min}) is above max ({self.max}), so no pair could be kept")
        return self


@dataclass(frozen=True)
class SimilarityScorer:
    """Adds `similarity`."""

    model: ModelFolder
    name: ClassVar[str] = "similarity"
    version: ClassVar[int] = 1
    needs: ClassVar[tuple[str, ...]] = ("source", "target")

    @classmethod
    def of(cls, settings: SimilaritySettings) -> Self:
        return cls(find_model(settings.model, "similarity.model"))

    def identity(self) -> dict[str, object]:
        return {"model": self.model.identity()}

    def __call__(self, pairs: pl.DataFrame) -> pl.DataFrame:
        from termloom_data.encoders.sentences import sentence_encoder

        vectors = sentence_encoder(self.model).encode([*pairs["source"], *pairs["target"]])
        cosines = (vectors[: len(pairs)] * vectors[len(pairs) :]).sum(dim=1).clamp(-1, 1)
        return pl.DataFrame({"similarity": cosines.tolist()}, {"similarity": pl.Float32})


def accept_similarity(pairs: pl.DataFrame, settings: SimilaritySettings) -> pl.DataFrame:
    pairs = drop(pairs, pl.col("similarity") < settings.min, "low_similarity")
    return drop(pairs, pl.col("similarity") > settings.max, "high_similarity")
