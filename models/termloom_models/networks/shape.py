"""The sizes of a Transformer. They load without torch."""

from typing import Self

from pydantic import Field, model_validator

from termloom_data.settings import Settings


class Shape(Settings):
    """The size of a Transformer."""

    width: int = Field(gt=0)
    heads: int = Field(gt=0)
    feed_forward: int = Field(gt=0)
    encoder_layers: int = Field(gt=0)
    decoder_layers: int = Field(gt=0)

    @model_validator(mode="after")
    def _divisible(self) -> Self:
        if self.width % (2 * self.heads):
            raise ValueError(f"width ({self.width}) must be a multiple of twice the heads ({self.heads})")
        return self


SHAPES = {
    "cpu": Shape(width=192, heads=4, feed_forward=768, encoder_layers=3, decoder_layers=2),
    "base": Shape(width=512, heads=8, feed_forward=2048, encoder_layers=6, decoder_layers=6),
    "big": Shape(width=1024, heads=16, feed_forward=4096, encoder_layers=12, decoder_layers=6),
}
