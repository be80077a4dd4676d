"""The memory of a training set alone. No held-out sentence can find itself there."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from termloom_data.datasets.set_files import stream_set
from termloom_data.memory.choosing import Entry
from termloom_data.memory.index import Memory, write_memory
from termloom_data.text.languages import Languages


def write_training_memory(folder: Path, sets: Path) -> None:
    write_memory(folder, (Entry(pair.source, pair.target) for pair in stream_set(sets, "train", 1)))


@contextmanager
def training_memory(sets: Path, languages: Languages) -> Iterator[Memory]:
    """Yield the memory, in a folder that lasts as long as the block."""
    with tempfile.TemporaryDirectory(prefix="termloom-") as folder:
        write_training_memory(Path(folder), sets)
        yield Memory(Path(folder), languages.target)
