"""Writing a project file, with each setting's description above it."""

import textwrap
from collections.abc import Collection, Iterator
from typing import Any

import yaml
from pydantic import BaseModel

from termloom_flows.config.schema import Project
from termloom_models.senses.settings import FORM_SETTINGS
from termloom_models.settings import RECIPE_SETTINGS


def _comment(text: str | None, indent: str) -> list[str]:
    return textwrap.wrap(text or "", 110, initial_indent=f"{indent}# ", subsequent_indent=f"{indent}# ")


def _setting(name: str, value: object) -> str:
    """`name: value` on one line."""
    text = yaml.safe_dump([value], default_flow_style=True, allow_unicode=True, width=1 << 30, sort_keys=False)
    return f"{name}: {text.strip()[1:-1]}"


def _section(section: BaseModel, values: dict[str, Any], idle: Collection[str]) -> Iterator[str]:
    for name, field in type(section).model_fields.items():
        yield from _comment(field.description, "  ")
        yield f"  {'#' if name in idle else ''}{_setting(name, values[name])}"


def project_lines(
    project: Project,
    chosen_training: Collection[str] = (),
    chosen_senses: Collection[str] = (),
) -> Iterator[str]:
    """Settings that follow from a network are commented out unless chosen, so that they go on following it."""
    idle = {"train": RECIPE_SETTINGS - {*chosen_training}, "senses": FORM_SETTINGS - {*chosen_senses}}
    values = project.model_dump(mode="json")
    if locales := project.terms.read.locales:
        values["languages"] = dict(zip(project.languages.sides, locales, strict=True))
    for own in (*values["sources"], values["terms"]):
        implied = {"locales": list(locales or ())}
        own["read"] = {
            name: value for name, value in own["read"].items() if value not in (None, implied.get(name))
        }
    yield from _comment(Project.__doc__, "")
    for name, field in Project.model_fields.items():
        section = getattr(project, name)
        yield ""
        if isinstance(section, BaseModel):
            yield from [*_comment(type(section).__doc__, ""), f"{name}:"]
            yield from _section(section, values[name], idle.get(name, ()))
        elif name == "sources":
            yield from _comment(field.description, "")
            for key, part in type(section[0]).model_fields.items():
                yield from _comment(f"`{key}`: {part.description}", "")
            yield f"{name}:"
            for source in values[name]:
                yield from (f"  {' ' if at else '-'} {_setting(*item)}" for at, item in enumerate(source.items()))
        else:
            yield from [*_comment(field.description, ""), _setting(name, values[name])]
