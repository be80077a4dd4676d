"""Finding a pretrained model by its name: its folder on this machine, and its revision for cache keys."""

import logging
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

from termloom_data.errors import InputError
from termloom_data.files import checksum, fingerprint, read_json

log = logging.getLogger("termloom")
_FILES = ["*.json", "*.safetensors", "*.model", "*.spm", "vocab.txt", "merges.txt", "chat_template.jinja"]
"""All that a model needs. Pickled weights are never fetched or loaded."""
_REQUIRED = {
    "config.json": ["config.json"],
    "safetensors weights (Termloom loads no pickled .bin file)": ["*.safetensors"],
    "tokenizer": ["tokenizer.json", "vocab.*", "*.model"],
}
_ESSENTIAL = [
    "config.json",
    "model*.safetensors*",
    "tokenizer.json",
    "tokenizer_config.json",
    "chat_template.jinja",
]
"""The files that a cached model must have if the hub has them. Other libraries cache only what they read."""
_FOR_SLOW_TOKENIZER = ["vocab.*", "merges.txt", "*.model", "*.spm"]
_FOR_SENTENCES = ["modules.json", "sentence_bert_config.json", "[0-9]_*/config.json", "[0-9]_*/*.safetensors"]
_EXPORTS = ["onnx/*", "openvino/*"]
_CONVERTER = "SFconvertbot"
_ANSWER_SECONDS = 20


@dataclass(frozen=True)
class ModelFolder:
    """A complete model on this machine. It is `local` if the user named a folder, and not a model of the hub."""

    name: str
    path: Path
    revision: str
    """The hub's commit, or a checksum of a local folder's files."""
    setting: str
    """The setting that named it, for error messages."""
    local: bool

    def identity(self) -> dict[str, str]:
        return {"revision": self.revision} | ({} if self.local else {"name": self.name})


def copy_model(model: Path, folder: Path) -> None:
    """Copy a model's settings, tokenizer and weights."""
    folder.mkdir(parents=True, exist_ok=True)
    for path in {path for pattern in _FILES for path in model.glob(pattern)}:
        shutil.copyfile(path, folder / path.name)


def _cause(error: Exception) -> str:
    """Return the first line of a library's error, less the `None` that the hub's client gives for no reason."""
    return str(error).strip().partition("\n")[0].removesuffix(": None.")


def _missing_part(folder: Path) -> str | None:
    for part, patterns in _REQUIRED.items():
        if not any(path.exists() for pattern in patterns for path in folder.glob(pattern)):  # Links may be dead.
            return part
    return None


def _cached_snapshots(name: str) -> list[Path]:
    """Return the model's folders in the download cache, one for each commit, with the main branch's first."""
    from huggingface_hub import constants

    repository = Path(constants.HF_HUB_CACHE, f"models--{name.replace('/', '--')}").expanduser().resolve()
    ref = repository / "refs" / "main"
    main = ref.read_text(encoding="utf-8").strip() if ref.is_file() else None
    return sorted(repository.glob("snapshots/*"), key=lambda snapshot: (snapshot.name != main, snapshot.name))


def _is_complete(name: str, snapshot: Path, for_sentences: bool) -> bool:
    """Return whether a cached commit has every file that will be read. This needs no network."""
    from huggingface_hub import snapshot_download

    if _missing_part(snapshot) or (for_sentences and not (snapshot / "modules.json").exists()):
        return False
    needed = _ESSENTIAL + (_FOR_SENTENCES if for_sentences else [])
    needed += [] if (snapshot / "tokenizer.json").exists() else _FOR_SLOW_TOKENIZER
    try:  # The client keeps a list of the commit's files, which shows an interrupted download.
        snapshot_download(
            name, revision=snapshot.name, allow_patterns=needed, ignore_patterns=_EXPORTS, local_files_only=True
        )
    except (OSError, ValueError):
        return False
    return True


def _converted_revision(name: str) -> str | None:
    """Return the revision in which the hub's bot has converted a model to safetensors, if there is one.

    OPUS-MT and NLLB are published as pickles. The bot offers its conversion as a pull request.
    """
    from huggingface_hub import get_repo_discussions

    offers = get_repo_discussions(
        name, author=_CONVERTER, discussion_type="pull_request", discussion_status="open"
    )
    return next((offer.git_reference for offer in offers if offer.author == _CONVERTER), None)


def _cached(name: str, for_sentences: bool) -> Path | None:
    return next((folder for folder in _cached_snapshots(name) if _is_complete(name, folder, for_sentences)), None)


class Offer(NamedTuple):
    """What the hub says of a model. `size` is that of its weights in bytes, or 0 if the hub doesn't say."""

    size: int
    licence: str


def offer_of(name: str) -> Offer | None:
    """Ask the hub about a model, or return None if it is here already. One that can't be had is an error."""
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import errors, model_info

    if _cached(name, for_sentences=False):
        return None
    try:
        info = model_info(name, revision="main", files_metadata=True, timeout=_ANSWER_SECONDS)
    except errors.RepositoryNotFoundError:
        raise InputError("the hub has no such model for you.") from None
    except Exception as error:  # The hub's client raises its own errors and those of its HTTP library.
        raise InputError(f"it can't be downloaded ({_cause(error)}).") from None
    sizes = {file.rfilename: file.size or 0 for file in info.siblings or () if "/" not in file.rfilename}
    weights = sum(size for file, size in sizes.items() if file.endswith(".safetensors"))
    licence = next((tag.removeprefix("license:") for tag in info.tags or () if tag.startswith("license:")), "")
    return Offer(weights or sizes.get("pytorch_model.bin", 0), licence)


def _download(name: str, setting: str, for_sentences: bool) -> Path:
    """Return the model's folder in the download cache. Only a missing or incomplete model is downloaded."""
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import snapshot_download

    if snapshot := _cached(name, for_sentences):
        return snapshot
    log.info("Downloading %s", name)
    fetch = partial(snapshot_download, name, allow_patterns=_FILES, ignore_patterns=_EXPORTS)
    try:
        folder = Path(fetch())
        if not any(folder.glob("*.safetensors")) and (revision := _converted_revision(name)):
            log.info("%s has only pickled weights, so the hub's conversion to safetensors is taken.", name)
            return Path(fetch(revision=revision))
        return folder
    except Exception as error:  # The hub's client raises its own errors and those of its HTTP library.
        raise InputError(
            f"{setting}: the model {name!r} is not a folder here and can't be downloaded ({_cause(error)}). "
            "Check the name and the network, or name a folder that holds the model."
        ) from None


def find_model(name: str, setting: str, for_sentences: bool = False) -> ModelFolder:
    """Find a model: in the folder of that name, or else in the download cache, or else on the hub.

    A model that can't be had is an error that names `setting`. No other model is taken in its place. A model
    `for_sentences` also needs the modules of sentence-transformers, which make a sentence's vector.
    """
    local = Path(name).is_dir()
    if not local and name.startswith(("/", ".")):
        raise InputError(f"{setting}: there is no model folder {name}. Check the path.")
    folder = Path(name).absolute() if local else _download(name, setting, for_sentences)
    if missing := _missing_part(folder):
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
        raise InputError(
            f"{model.setting}: the model in {model.path} can't be loaded ({_cause(error)}). "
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
