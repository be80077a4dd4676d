"""Starting CTranslate2 on a network, or on the conversion of a stored model that the user's cache has kept."""

import tempfile
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING

from termloom_data.derived import derived_folder
from termloom_data.files import checksum, write_lines
from termloom_data.text.languages import Languages
from termloom_models.decoding.ctranslate import SHORTLIST, Engine, engine_precision, engine_runs_on
from termloom_models.decoding.shortlist import shortlist
from termloom_models.networks.stored import StoredNetwork
from termloom_models.vocab.pretrained import PretrainedVocabulary
from termloom_models.vocab.vocabulary import Vocabulary

if TYPE_CHECKING:
    from termloom_models.networks.network import Network

_CONVERSION_VERSION = 1
"""It changes with what a converted folder holds, the shortlist included."""


def _write_converted(folder: Path, network: "Network", vocabulary: Vocabulary, languages: Languages) -> None:
    from termloom_models.decoding.conversion import convert

    in_int8 = engine_precision(network.device.type) == "int8"
    convert(network, vocabulary.end, folder, in_int8)
    if (
        in_int8
        and isinstance(vocabulary, PretrainedVocabulary)
        and (lines := list(shortlist(vocabulary, languages)))
    ):
        write_lines(folder / SHORTLIST, lines)


def engine_of_network(network: "Network", vocabulary: Vocabulary, languages: Languages) -> Engine | None:
    """Return an engine with a copy of the weights as they are now, or None if CTranslate2 can't run them."""
    from termloom_models.decoding.conversion import is_convertible

    if not is_convertible(network) or not engine_runs_on(network.device.type):
        return None
    with tempfile.TemporaryDirectory(prefix="termloom-") as folder:
        _write_converted(Path(folder), network, vocabulary, languages)
        start_ids = vocabulary.lead if isinstance(vocabulary, PretrainedVocabulary) else []
        return Engine(Path(folder), vocabulary, network.device.type, start_ids)


def engine_of_stored(stored: StoredNetwork, languages: Languages) -> Engine | None:
    """Return an engine for a pretrained model's folder. On a CPU, only the first call for it loads torch."""
    import ctranslate2

    vocabulary = stored.vocabulary
    if ctranslate2.get_cuda_device_count() and stored.network.device.type == "cuda":
        return engine_of_network(stored.network, vocabulary, languages)
    files = {path.name: checksum(path) for path in stored.folder.iterdir() if path.is_file()}
    inputs = [_CONVERSION_VERSION, version("ctranslate2"), engine_precision("cpu"), languages.model_dump(), files]
    folder = derived_folder(
        "models", inputs, lambda out: _write_converted(out, stored.network, vocabulary, languages)
    )
    return Engine(folder, vocabulary, "cpu", vocabulary.lead)
