"""The device and the number format that this machine suits."""

import os

import torch

from termloom_data.errors import InputError


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def best_dtype(device: torch.device) -> torch.dtype:
    """bf16 where the processor computes in it, and fp32 elsewhere, since emulated bf16 is slower."""
    chosen = os.environ.get("TERMLOOM_PRECISION") or "auto"
    if chosen not in ("auto", "bf16", "fp32"):
        raise InputError(f"TERMLOOM_PRECISION is {chosen!r}. Set it to auto, bf16 or fp32.")
    if chosen != "auto":
        native = chosen == "bf16"
    elif device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = torch.cpu._is_avx512_bf16_supported()
    return torch.bfloat16 if native else torch.float32
