"""Each paper's full-size settings, as the sections of a project file."""

from importlib.resources import files
from typing import Any

import yaml

from termloom_data.errors import InputError

RECIPES = ("varco-mt", "d-lcnmt")


def read_recipe(name: str) -> dict[str, Any]:
    if name not in RECIPES:
        raise InputError(f"--recipe: there is no recipe {name!r}. Use {' or '.join(RECIPES)}.")
    return dict(yaml.safe_load((files(__name__) / f"{name}.yaml").read_text(encoding="utf-8")))
