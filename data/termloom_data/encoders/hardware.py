"""The device, the number format and the attention kernels that this machine suits."""

import os

import torch
from torch.nn.attention import SDPBackend

from termloom_data.errors import InputError

ATTENTION_KERNELS = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]
"""All but cuDNN's, which torch prefers on recent GPUs. It builds a plan for each new shape, and our shapes change
with every batch and every step of a search."""


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def _requested_precision() -> str:
    requested = os.environ.get("TERMLOOM_PRECISION") or "auto"
    if requested not in ("auto", "bf16", "fp32", "int8"):
        raise InputError(f"TERMLOOM_PRECISION is {requested!r}. Set it to auto, bf16, fp32 or int8.")
    return requested


def best_dtype(device: torch.device) -> torch.dtype:
    """Return bf16 where the device computes in it, and fp32 elsewhere, since emulated bf16 is slower."""
    if (requested := _requested_precision()) in ("bf16", "fp32"):
        use_bf16 = requested == "bf16"
    elif device.type == "cuda":
        use_bf16 = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        use_bf16 = torch.cpu._is_avx512_bf16_supported()
    return torch.bfloat16 if use_bf16 else torch.float32


def engine_precision(device: torch.device) -> str:
    """Return CTranslate2's compute type. It is int8 on any processor, unless another is asked for."""
    if device.type == "cuda":
        return "bfloat16" if best_dtype(device) == torch.bfloat16 else "float32"
    return "int8" if _requested_precision() in ("auto", "int8") else "float32"


def encoder_precision(device: torch.device) -> str:
    """Return `bf16`, `int8` or `fp32`.

    An encoder only runs forward, so it can use int8. That aligns as well as the others, and is the fastest on an
    x86 processor: with AVX2 alone, and also with bf16 and VNNI.
    """
    has_int8 = device.type == "cpu" and torch.cpu._is_avx2_supported() and torch.backends.mkldnn.is_available()
    if _requested_precision() == "int8" and not has_int8:
        raise InputError("TERMLOOM_PRECISION is int8, which needs an x86 processor and no GPU. Unset it.")
    if has_int8 and _requested_precision() in ("auto", "int8"):
        return "int8"
    return "bf16" if best_dtype(device) == torch.bfloat16 else "fp32"
