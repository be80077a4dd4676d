"""Which faults may pass by themselves, and which is a full disk."""

import errno
import os
import socket
from collections.abc import Iterator

from termloom_data.errors import TransientError

_PASSING = {
    errno.EIO,
    errno.ESTALE,
    errno.EAGAIN,
    errno.EBUSY,
    errno.ENETDOWN,
    errno.ENETUNREACH,
    errno.EHOSTUNREACH,
}


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    """An explained error still has the one that it explains."""
    while error:
        yield error
        error = error.__cause__ or error.__context__


def is_transient(error: BaseException) -> bool:
    """A network or a shared disk that is out of reach, and never bad input or a full disk."""
    return any(
        isinstance(own, TransientError | ConnectionError | TimeoutError | socket.gaierror)
        or (isinstance(own, OSError) and own.errno in _PASSING)
        for own in _causes(error)
    )


def is_full_disk(error: BaseException) -> bool:
    """Polars, pyarrow and safetensors each have their own error for it, with the system's words inside."""
    return any(os.strerror(code) in str(own) for own in _causes(error) for code in (errno.ENOSPC, errno.EDQUOT))
