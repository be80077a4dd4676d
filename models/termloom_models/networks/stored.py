"""A pretrained network's folder, whose weights are loaded into torch only when they are needed."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from termloom_data.files import read_json
from termloom_models.vocab.pretrained import PretrainedVocabulary

if TYPE_CHECKING:
    from termloom_models.networks.network import Network


class StoredNetwork:
    """`explaining` makes a context that turns a failure to load the weights into an error for the user."""

    def __init__(
        self,
        folder: Path,
        vocabulary: PretrainedVocabulary,
        explaining: Callable[[], AbstractContextManager[None]],
    ) -> None:
        # A link such as a project's `model` may lead to another build by the time that the weights are loaded.
        self.folder, self.vocabulary, self._explaining = folder.resolve(), vocabulary, explaining
        positions = read_json(folder / "config.json").get("max_position_embeddings")
        self.max_length: int | None = positions and positions - len(vocabulary.lead)

    @cached_property
    def network(self) -> "Network":
        from termloom_data.encoders.hardware import best_device
        from termloom_models.networks.pretrained import Pretrained

        with self._explaining():
            return Pretrained(self.folder, self.vocabulary).to(best_device())
