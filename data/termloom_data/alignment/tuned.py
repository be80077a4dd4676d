"""The file of a tuned aligner: one matrix, the adapter, and the encoder that it belongs to."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from termloom_data.encoders.hub import ModelFolder, model_config
from termloom_data.errors import InputError, check_format
from termloom_data.files import open_output

TUNED_FORMAT = 1
_FIX = "Name another file in `align.tuned` (--tuned), or remove this one to learn afresh."


@dataclass(frozen=True, eq=False)
class Adapter:
    """The matrix that two layers' states, side by side, are multiplied by before they are compared."""

    matrix: np.ndarray

    @cached_property
    def checksum(self) -> str:
        return hashlib.sha256(self.matrix.tobytes()).hexdigest()


def _read(path: Path) -> tuple[dict[str, str], np.ndarray]:
    try:
        with safe_open(path, "numpy") as file:
            metadata, matrix = file.metadata() or {}, file.get_tensor("lens")
        version, _ = int(metadata["termloom_format"]), int(metadata["layer"])
    except (SafetensorError, OSError, KeyError, ValueError, TypeError):
        raise InputError(f"{path}: this is not a tuned aligner. {_FIX}") from None
    check_format(version, TUNED_FORMAT, path)
    return metadata, matrix


def tuned_settings(path: Path) -> dict[str, str | int]:
    """Return the settings under `align` that a tuned aligner was made with, or none if the file is yet to be made.

    They come before a preset's, so that the file outlasts a change of the default model.
    """
    if not path.exists():
        return {}
    metadata, _ = _read(path)
    model = metadata.get("model", "")  # Of a folder it is only the last part, which can't be looked up.
    return {"layer": int(metadata["layer"]), **({"model": model} if "/" in model else {})}


def read_adapter(path: Path, model: ModelFolder, layer: int) -> Adapter:
    """Read a tuned aligner's adapter. Refuse a file that was made for another encoder or layer."""
    metadata, matrix = _read(path)
    width = 2 * int(str(model_config(model)["hidden_size"]))
    if (metadata.get("revision"), metadata.get("layer"), matrix.shape) != (
        model.revision,
        str(layer),
        (width, width),
    ):
        raise InputError(
            f"{path}: it was tuned for layer {metadata.get('layer')} of {metadata.get('model')} at revision "
            f"{metadata.get('revision')}, and the aligner is layer {layer} of {model.name}. {_FIX}"
        )
    return Adapter(matrix.astype(np.float32))


def save_adapter(path: Path, adapter: Adapter, model: ModelFolder, layer: int) -> None:
    name = model.path.name if model.local else model.name
    metadata = {
        "termloom_format": str(TUNED_FORMAT),
        "model": name,
        "revision": model.revision,
        "layer": str(layer),
    }
    with open_output(path) as file:
        file.write(save({"lens": adapter.matrix}, metadata))
