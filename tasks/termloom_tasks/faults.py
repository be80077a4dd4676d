"""Recognising transient faults and a full disk."""

import errno
import os
import socket
from collections.abc import Iterator

from termloom_data.errors import TransientError

_TRANSIENT_ERRNOS = {
    errno.EIO,
    errno.ESTALE,
    errno.EAGAIN,
    errno.EBUSY,
    errno.ENETDOWN,
    errno.ENETUNREACH,
    errno.EHOSTUNREACH,
}


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    """Yield the error, and each error that led to it."""
    while error:
        yield error
        error = error.__cause__ or error.__context__


def is_transient(error: BaseException) -> bool:
    """Return whether a network or a shared disk was out of reach. Bad input or a full disk never counts."""
    return any(
        isinstance(cause, TransientError | ConnectionError | TimeoutError | socket.gaierror)
        or (isinstance(cause, OSError) and cause.errno in _TRANSIENT_ERRNOS)
        for cause in _causes(error)
    )


def is_full_disk(error: BaseException) -> bool:
    """Return whether the error comes from a full disk or quota.

    Polars, pyarrow and safetensors each raise another type for it, but all quote the system's message.
    """
    return any(
        os.strerror(code) in str(cause) for cause in _causes(error) for code in (errno.ENOSPC, errno.EDQUOT)
    )
