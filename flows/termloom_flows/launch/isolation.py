"""Keeping the servers and workers that Termloom starts away from the user's Prefect installation.

Prefect reads its settings from the environment, from `.env`, `prefect.toml` and `pyproject.toml` in the working
folder, and from a profile in its home. Any of them may name a team's database, message broker or server, under
several aliases. So these processes work in their home, read no profile, and inherit only harmless variables.
"""

import os
import re
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from subprocess import Popen
from typing import IO

from termloom_data.supervisor import supervised

_INHERITED = re.compile(
    r"PREFECT_(LOGGING_\w+|\w+_LOGGING_LEVEL|DEBUG_MODE|\w+_SECONDS|API_SSL_CERT_FILE"
    r"|SERVER_REGISTER_BLOCKS_ON_START|SERVER_ANALYTICS_ENABLED|CLOUD_ENABLE_ORCHESTRATION_TELEMETRY)"
)


def isolated(
    command: Sequence[str], environment: Mapping[str, str], output: IO[str] | None, errors: IO[str] | None
) -> AbstractContextManager[Popen[str]]:
    """Run a supervised process in the PREFECT_HOME of `environment`, without the user's Prefect settings."""
    home = Path(environment["PREFECT_HOME"]).absolute()
    home.mkdir(parents=True, exist_ok=True)
    removed = {
        name: None
        for name in os.environ  # Prefect ignores the case of a variable's name.
        if name.upper().startswith("PREFECT_") and not _INHERITED.fullmatch(name.upper())
    }
    variables = {**removed, **environment, "PREFECT_HOME": str(home), "PREFECT_PROFILES_PATH": os.devnull}
    return supervised(command, variables, cwd=home, stdout=output, stderr=errors)
