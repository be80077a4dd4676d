"""An aligner for scoring. It is fetched and loaded only if a figure needs it."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

from termloom_data.alignment.aligner import Aligner, AlignSettings
from termloom_data.errors import InputError

log = logging.getLogger("termloom")


@dataclass(frozen=True)
class LazyAligner:
    """A function from pairs of word lists to their links, or to None if the model can't be had."""

    settings: AlignSettings

    def __call__(self, pairs: Sequence[tuple[list[str], list[str]]]) -> list[list[tuple[int, int]]] | None:
        try:
            aligner = Aligner.of(self.settings, {})
        except InputError as error:
            log.warning("Consistency is left out, as it needs the aligner. %s", error)
            return None
        return [[link[:2] for link in links] for links in aligner.link(pairs, self.settings.min_strength)]
