"""The device, the number format and the attention kernels that this machine suits."""

import torch
from torch.nn.attention import SDPBackend

from termloom_data.encoders.precision import requested_precision
from termloom_data.errors import InputError

ATTENTION_KERNELS = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]
"""All but cuDNN's, which torch prefers on recent GPUs. It builds a plan for each new shape, and our shapes change
with every batch and every step of a search."""


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def _processor_is_faster_in_bf16() -> bool:
    """Return True for AMD's AVX-512 and Intel's AMX. Intel's AVX-512 trains at 0.6 of its speed in fp32."""
    features = torch.cpu.get_capabilities()
    return bool(
        features.get("amx_bf16") or (features.get("avx512_bf16") and "Intel" not in features.get("cpu_name", ""))
    )


def best_dtype(device: torch.device) -> torch.dtype:
    """Return bf16 where the device is faster in it, and fp32 elsewhere."""
    if (requested := requested_precision()) in ("bf16", "fp32"):
        use_bf16 = requested == "bf16"
    elif device.type == "cuda":
        use_bf16 = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        use_bf16 = _processor_is_faster_in_bf16()
    return torch.bfloat16 if use_bf16 else torch.float32


def encoder_precision(device: torch.device) -> str:
    """Return `bf16`, `int8` or `fp32`.

    An encoder only runs forward, so it can use int8. That aligns as well as the others, and is the fastest on an
    x86 processor: with AVX2 alone, and also with bf16 and VNNI.
    """
    has_int8 = device.type == "cpu" and torch.cpu._is_avx2_supported() and torch.backends.mkldnn.is_available()
    if requested_precision() == "int8" and not has_int8:
        raise InputError("TERMLOOM_PRECISION is int8, which needs an x86 processor and no GPU. Unset it.")
    if has_int8 and requested_precision() in ("auto", "int8"):
        return "int8"
    return "bf16" if best_dtype(device) == torch.bfloat16 else "fp32"
