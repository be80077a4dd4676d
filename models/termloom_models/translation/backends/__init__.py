"""The things that can translate a sentence. A new backend is a file here and one entry in `BACKENDS`."""

from collections.abc import Callable

from termloom_models.translation.backends.backend import Backend, BackendOptions
from termloom_models.translation.backends.model import open_model

BACKENDS: dict[str, Callable[[str, BackendOptions], Backend]] = {"": open_model}
"""For each prefix of a model's name, what makes a backend from the rest of the name. Our models need no prefix."""


def open_backend(name: str, options: BackendOptions) -> Backend:
    """Return the backend that the user has named. The longest prefix in `BACKENDS` that fits decides."""
    prefix = max(filter(name.startswith, BACKENDS), key=len)
    return BACKENDS[prefix](name.removeprefix(prefix), options)
