"""The alignment stage."""

from dataclasses import dataclass
from typing import ClassVar, Literal, Self

import polars as pl
from pydantic import Field

from termloom_data.encoders.hub import ModelFolder, find_model, model_config
from termloom_data.errors import InputError
from termloom_data.settings import Settings

WEAKEST_LINK = 1e-5
"""Links are stored with their strengths down to this, so a new threshold needs no encoder."""
LINKS = pl.List(pl.Struct({"source": pl.Int32, "target": pl.Int32, "strength": pl.Float32}))


class AlignSettings(Settings):
    """Word alignment."""

    model: str = "sentence-transformers/LaBSE"
    """A multilingual BERT-like encoder: a Hugging Face name or a folder."""
    layer: int = Field(6, ge=0)
    """The layer whose states are compared. The embeddings are layer 0."""
    method: Literal["softmax", "argmax", "itermax", "match"] = "softmax"
    """`softmax` is AccAlign's. `argmax`, `itermax` and `match` are SimAlign's."""
    threshold: float = Field(0.1, ge=WEAKEST_LINK, lt=1)
    """With `softmax`, a link needs more than this probability in both directions."""


@dataclass(frozen=True)
class Aligner:
    """Adds `links`, each with its strength."""

    model: ModelFolder
    layer: int
    method: str
    words_from: dict[str, object]
    """The identity of whatever split the words, since links count those words."""
    name: ClassVar[str] = "align"
    version: ClassVar[int] = 1
    needs: ClassVar[tuple[str, ...]] = ("source_analysis", "target_analysis")

    @classmethod
    def of(cls, settings: AlignSettings, words_from: dict[str, object]) -> Self:
        model = find_model(settings.model, "align.model")
        config = model_config(model)
        layers = config.get("num_hidden_layers")
        if not isinstance(layers, int) or config.get("is_encoder_decoder"):
            raise InputError(f"align.model: {settings.model} is not a BERT-like encoder. Name one that is.")
        if settings.layer > layers:
            raise InputError(f"align.layer: {settings.model} has {layers} layers. Choose one of those.")
        return cls(model, settings.layer, settings.method, words_from)

    def identity(self) -> dict[str, object]:
        model = self.model.identity()
        return {"model": model, "layer": self.layer, "method": self.method, "words": self.words_from}

    def __call__(self, pairs: pl.DataFrame) -> pl.DataFrame:
        from termloom_data.alignment.links import link_words

        sides = (pairs[column].struct.field("words").to_list() for column in self.needs)
        found = link_words(list(zip(*sides, strict=True)), self.model, self.layer, self.method, WEAKEST_LINK)
        links = [[{"source": i, "target": j, "strength": s} for i, j, s in pair] for pair in found]
        return pl.DataFrame(pl.Series("links", links, LINKS))
