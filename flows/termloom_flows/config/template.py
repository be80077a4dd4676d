"""Writing a project file, with each setting's description above it."""

import textwrap
from collections.abc import Collection, Iterator

import yaml
from pydantic import BaseModel

from termloom_flows.config.schema import Project
from termloom_models.senses.settings import FORM_SETTINGS
from termloom_models.settings import RECIPE_SETTINGS


def _comment(text: str | None, indent: str) -> list[str]:
    return textwrap.wrap(text or "", 110, initial_indent=f"{indent}# ", subsequent_indent=f"{indent}# ")


def _setting(name: str, value: object) -> str:
    """Return `name: value` as one line of YAML."""
    text = yaml.safe_dump([value], default_flow_style=True, allow_unicode=True, width=1 << 30, sort_keys=False)
    return f"{name}: {text.strip()[1:-1]}"


def project_lines(
    project: Project,
    chosen_training: Collection[str] = (),
    chosen_senses: Collection[str] = (),
) -> Iterator[str]:
    """Yield the lines of a project's file.

    A setting whose default depends on the network is commented out, so that it goes on following the network,
    unless the user chose it: `chosen_training` and `chosen_senses` name those.
    """
    commented_out = {"train": RECIPE_SETTINGS - {*chosen_training}, "senses": FORM_SETTINGS - {*chosen_senses}}
    values = project.model_dump(mode="json")
    if locales := project.terms.read.locales:
        values["languages"] = dict(zip(project.languages.sides, locales, strict=True))
    implied = {"locales": list(locales or ())}
    for reader in (*values["sources"], values["terms"]):
        reader["read"] = {
            name: value for name, value in reader["read"].items() if value not in (None, implied.get(name))
        }
    yield from _comment(Project.__doc__, "")
    for name, field in Project.model_fields.items():
        section = getattr(project, name)
        yield ""
        if isinstance(section, BaseModel):
            yield from [*_comment(type(section).__doc__, ""), f"{name}:"]
            for key, setting in type(section).model_fields.items():
                yield from _comment(setting.description, "  ")
                yield f"  {'#' if key in commented_out.get(name, ()) else ''}{_setting(key, values[name][key])}"
        elif name == "sources":
            yield from _comment(field.description, "")
            for key, setting in type(section[0]).model_fields.items():
                yield from _comment(f"`{key}`: {setting.description}", "")
            yield f"{name}:"
            for source in values[name]:
                yield from (
                    f"  {' ' if index else '-'} {_setting(*item)}" for index, item in enumerate(source.items())
                )
        else:
            yield from [*_comment(field.description, ""), _setting(name, values[name])]
