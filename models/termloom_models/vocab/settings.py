"""The settings of subwords. They load without torch."""

from pydantic import Field

from termloom_data.settings import Settings


class SubwordSettings(Settings):
    """The joint BPE vocabulary of a network trained from scratch."""

    size: int = Field(32000, ge=400)
    """An upper bound. A small corpus gets fewer."""
    segment_chinese: bool = False
    """Split Chinese into words first, as VARCO-MT does, so that no subword crosses a word."""
