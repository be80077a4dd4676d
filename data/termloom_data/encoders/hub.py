"""From a model's name to a folder on this machine, and the revision that cached results belong to."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from termloom_data.errors import InputError
from termloom_data.files import checksum, fingerprint, read_json

log = logging.getLogger("termloom")
_FILES = ["*.json", "*.safetensors", "*.model", "*.spm", "vocab.txt", "merges.txt"]
"""All that a model needs. Pickled weights are never fetched or loaded."""
_CONVERTER = "SFconvertbot"


@dataclass(frozen=True)
class ModelFolder:
    name: str
    path: Path
    revision: str
    """The hub's commit, or a checksum of a local folder's files."""
    setting: str
    """The setting that named it, for error messages."""
    local: bool

    def identity(self) -> dict[str, str]:
        return {"revision": self.revision} | ({} if self.local else {"name": self.name})


def _lacks(folder: Path) -> str | None:
    if not (folder / "config.json").is_file():
        return "config.json"
    if not any(folder.glob("*.safetensors")):
        return "safetensors weights (Termloom loads no pickled .bin file)"
    if not any(any(folder.glob(name)) for name in ("tokenizer.json", "vocab.*", "*.model")):
        return "tokenizer"
    return None


def _converted_revision(name: str) -> str | None:
    """OPUS-MT and NLLB are published as pickles. The hub's bot offers them as safetensors, in a pull request."""
    from huggingface_hub import get_repo_discussions

    offers = get_repo_discussions(
        name, author=_CONVERTER, discussion_type="pull_request", discussion_status="open"
    )
    return next((own.git_reference for own in offers if own.author == _CONVERTER), None)


def _download(name: str, setting: str) -> Path:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import snapshot_download

    try:
        stored = Path(snapshot_download(name, allow_patterns=_FILES, local_files_only=True))
        for snapshot in (stored, *sorted(stored.parent.iterdir())):
            if not _lacks(snapshot):
                return snapshot
    except (OSError, ValueError):
        pass  # Not downloaded yet, or not a valid name: the attempt below tells which.
    log.info("Downloading %s", name)
    fetch = partial(snapshot_download, name, allow_patterns=_FILES, ignore_patterns=["onnx/*", "openvino/*"])
    try:
        folder = Path(fetch())
        if not any(folder.glob("*.safetensors")) and (revision := _converted_revision(name)):
            log.info("%s has only pickled weights, so the hub's conversion to safetensors is taken.", name)
            return Path(fetch(revision=revision))
        return folder
    except Exception as error:  # The hub's client raises its own errors and those of its HTTP library.
        cause = str(error).strip().partition("\n")[0]
        raise InputError(
            f"{setting}: the model {name!r} is not a folder here and can't be downloaded ({cause}). "
            "Check the name and the network, or name a folder that holds the model."
        ) from None


def find_model(name: str, setting: str) -> ModelFolder:
    """A folder as it is; a name from the download cache, or else from the hub. Never another model."""
    local = Path(name).is_dir()
    if not local and name.startswith(("/", ".")):
        raise InputError(f"{setting}: there is no model folder {name}. Check the path.")
    folder = Path(name).absolute() if local else _download(name, setting)
    if missing := _lacks(folder):
        raise InputError(f"{setting}: the model {name!r} has no {missing}. Name a complete model.")
    revision = folder.name
    if local:
        files = {path for pattern in _FILES for path in folder.rglob(pattern)}
        revision = fingerprint({path.relative_to(folder).as_posix(): checksum(path) for path in files})
    return ModelFolder(name, folder, revision, setting, local)


@contextmanager
def loading(model: ModelFolder) -> Iterator[None]:
    """Turn a failure to load the model's files into an error that names the setting."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # transformers, tokenizers and safetensors share no error class.
        cause = str(error).strip().partition("\n")[0]
        raise InputError(
            f"{model.setting}: the model in {model.path} can't be loaded ({cause}). "
            "Fetch it again, or name another."
        ) from None


def model_config(model: ModelFolder) -> dict[str, object]:
    with loading(model):
        return dict(read_json(model.path / "config.json"))


def quiet_transformers() -> None:
    """Silence loading bars, and reports of the upper layers that we leave out on purpose."""
    from transformers.utils import logging as transformers_logging

    transformers_logging.set_verbosity_error()
    transformers_logging.disable_progress_bar()


def encoder_layers(model: ModelFolder) -> int:
    config = model_config(model)
    layers = config.get("num_hidden_layers")
    if not isinstance(layers, int) or config.get("is_encoder_decoder"):
        raise InputError(f"{model.setting}: {model.name} is not a BERT-like encoder. Name one that is.")
    return layers
