"""The alignment stage."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, Literal, Self

import polars as pl
from pydantic import Field, model_validator

from termloom_data.alignment.tuned import Adapter, read_adapter
from termloom_data.encoders.hub import ModelFolder, encoder_layers, find_model
from termloom_data.errors import InputError
from termloom_data.settings import Settings

if TYPE_CHECKING:
    from termloom_data.alignment.links import Link, WordPair
    from termloom_data.encoders.states import Encoder

WEAKEST_LINK = 1e-5
"""Links are stored with their strengths down to this, so a new threshold needs no encoder."""
WEAKEST_CONTEXT_LINK = 0.02
CONTEXT_METHODS = ("context", "shallow")
LINKS = pl.List(pl.Struct({"source": pl.Int32, "target": pl.Int32, "strength": pl.Float32}))


class AlignSettings(Settings):
    """Word alignment."""

    model: str = "sentence-transformers/LaBSE"
    """A multilingual BERT-like encoder: a Hugging Face name or a folder."""
    layer: int = Field(6, ge=0)
    """The layer whose states are compared. The embeddings are layer 0."""
    method: Literal["context", "shallow", "softmax", "argmax", "itermax", "match"] = "softmax"
    """`context` is Termloom's, and `shallow` its form for LaBSE's layer 3. `softmax` is AccAlign's. `argmax`,
    `itermax` and `match` are SimAlign's."""
    threshold: float = Field(0.1, ge=WEAKEST_LINK, lt=1)
    """With `softmax`, a link needs more than this probability in both directions."""
    confidence: float = Field(0.5, ge=WEAKEST_CONTEXT_LINK, lt=1)
    """With `context` or `shallow`, a link needs more than this probability."""
    tuned: Path | None = None
    """With `context`, a .safetensors file of what the aligner learns from the corpus. It is made if missing."""

    @model_validator(mode="after")
    def _tunable(self) -> Self:
        if self.tuned and self.method != "context":
            raise ValueError(f"only the method `context` can be tuned, and the method is `{self.method}`")
        return self

    @property
    def min_strength(self) -> float:
        """The strength that a link must pass."""
        return self.confidence if self.method in CONTEXT_METHODS else self.threshold


def word_pairs(pairs: pl.DataFrame) -> "list[WordPair]":
    """Return the words of each pair's two sides, from an annotated table."""
    sides = (pairs[column].struct.field("words").to_list() for column in Aligner.needs)
    return list(zip(*sides, strict=True))


def links_column(links: "Sequence[Sequence[Link]]") -> pl.Series:
    rows = [[{"source": i, "target": j, "strength": strength} for i, j, strength in pair] for pair in links]
    return pl.Series("links", rows, LINKS)


@dataclass(frozen=True)
class Aligner:
    """The stage that adds `links`, each with its strength."""

    model: ModelFolder
    layer: int
    method: str
    words_from: dict[str, object]
    """The identity of whatever split the words, since links count those words."""
    adapter: Adapter | None = None
    name: ClassVar[str] = "align"
    version: ClassVar[int] = 2
    needs: ClassVar[tuple[str, ...]] = ("source_analysis", "target_analysis")

    @classmethod
    def of(cls, settings: AlignSettings, words_from: dict[str, object]) -> Self:
        """Make the aligner that the settings describe.

        It is tuned only if the file `align.tuned` exists already, since making that needs the corpus's words.
        """
        model = find_model(settings.model, "align.model")
        layers = encoder_layers(model)
        if settings.layer > layers:
            raise InputError(f"align.layer: {settings.model} has {layers} layers. Choose one of those.")
        tuned = settings.tuned and settings.tuned.exists() and read_adapter(settings.tuned, model, settings.layer)
        return cls(model, settings.layer, settings.method, words_from, tuned or None)

    def identity(self) -> dict[str, object]:
        return {
            "model": self.model.identity(),
            "layer": self.layer,
            "method": self.method,
            "words": self.words_from,
            "tuned": self.adapter and self.adapter.checksum,
        }

    @property
    def floor(self) -> float:
        """The strength down to which links are stored."""
        return WEAKEST_CONTEXT_LINK if self.method in CONTEXT_METHODS else WEAKEST_LINK

    def layers(self, is_tuned: bool = False) -> list[int]:
        """Return the layers that it reads. A lower one knows more of spelling and less of context."""
        lower = [self.layer * 5 // 8] if is_tuned else [self.layer // 3] if self.method == "shallow" else []
        return [*lower, self.layer]

    def link(
        self, pairs: "Sequence[WordPair]", floor: float, loaded: "Encoder | None" = None
    ) -> "list[list[Link]]":
        """Return for each pair of word lists the links that are stronger than `floor`.

        `loaded` is the model's encoder, if the caller has it already.
        """
        import torch

        from termloom_data.alignment.links import encoded_chunks, link_encoded, word_encoder

        encoder = loaded or word_encoder(self.model, self.layer)
        adapter = torch.from_numpy(self.adapter.matrix) if self.adapter else None
        chunks = encoded_chunks(encoder, pairs, self.layers(bool(self.adapter)))
        return [links for chunk in chunks for links in link_encoded(encoder, chunk, self.method, floor, adapter)]

    def __call__(self, pairs: pl.DataFrame) -> pl.DataFrame:
        return pl.DataFrame(links_column(self.link(word_pairs(pairs), self.floor)))
