"""The number format that the user asks for. Reading it needs no torch."""

import os

from termloom_data.errors import InputError


def requested_precision() -> str:
    requested = os.environ.get("TERMLOOM_PRECISION") or "auto"
    if requested not in ("auto", "bf16", "fp32", "int8"):
        raise InputError(f"TERMLOOM_PRECISION is {requested!r}. Set it to auto, bf16, fp32 or int8.")
    return requested
