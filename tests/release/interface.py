"""A description of Termloom's public interface as plain data, and the comparison of two such descriptions.

It names no internal module, so it runs on any commit. `python interface.py` prints the description as YAML.
"""

import dataclasses
import inspect
import sys
import typing
from importlib import import_module
from pathlib import Path

import typer
import yaml
from pydantic import BaseModel

import termloom
from termloom.cli import app

REQUIRED = "required"
"""The default of a parameter that has none."""
FLOWS = ("pipeline", "rebuild", "train", "evaluate", "compare")
MADE_BY_USERS = ("Translator", "Sense")
"""Any other class but a tuple is a result. Users only read it, so its constructor is free to change."""
INTERNAL_METHODS = ("explain_messages", "warm_up")
"""Only the service calls these methods of `Translator`."""


def describe_parameters(function):
    """Return each parameter's default, by its kind. A typed `**options` counts as the keywords that it takes."""
    kinds = {"positional": {}, "keyword": {}}
    for name, parameter in inspect.signature(function).parameters.items():
        default = REQUIRED if parameter.default is parameter.empty else repr(parameter.default)
        if parameter.kind is parameter.VAR_KEYWORD:
            (options,) = typing.get_args(parameter.annotation)
            for option in typing.get_type_hints(options):
                kinds["keyword"][option] = REQUIRED if option in options.__required_keys__ else "None"
        elif parameter.kind is parameter.KEYWORD_ONLY:
            kinds["keyword"][name] = default
        elif parameter.kind is parameter.POSITIONAL_OR_KEYWORD and name != "self":
            kinds["positional"][name] = default
    return kinds


def describe_class(cls):
    """Return the public bases, the methods, the attributes, and the constructor unless only Termloom calls it."""
    bases = [base.__name__ for base in cls.__mro__[1:-1]]
    description = {"bases": [name for name in bases if name in (*termloom.__all__, "tuple", "Exception")]}
    if issubclass(cls, Exception):
        return description
    if issubclass(cls, tuple) or cls.__name__ in MADE_BY_USERS:
        description["constructor"] = describe_parameters(cls)
    is_dataclass = dataclasses.is_dataclass(cls)
    fields = [field.name for field in dataclasses.fields(cls)] if is_dataclass else getattr(cls, "_fields", ())
    left_out = {*fields, *dir(tuple), *INTERNAL_METHODS}
    members = {name: getattr(cls, name) for name in dir(cls) if not name.startswith("_") and name not in left_out}
    return description | {
        "methods": {name: describe_parameters(member) for name, member in members.items() if callable(member)},
        "attributes": [*fields, *(name for name, member in members.items() if not callable(member))],
    }


def literal_values(annotation):
    """Yield the values of every `Literal` in a type."""
    for argument in typing.get_args(annotation):
        yield from [argument] if isinstance(argument, str) else literal_values(argument)


def describe_command(command):
    """Return a command's arguments by their places, and its flags under each of their spellings."""
    description = {"positional": {}, "flags": {}}
    annotations = typing.get_type_hints(command.callback)
    for parameter in command.params:
        if parameter.hidden:
            continue
        entry = {"takes": "values" if parameter.multiple or parameter.nargs == -1 else "value"}
        entry["default"] = REQUIRED if parameter.required else str(parameter.default)
        if choices := list(literal_values(annotations[parameter.name])):
            entry["choices"] = choices
        if parameter.param_type_name == "argument":
            description["positional"][len(description["positional"]) + 1] = entry
            continue
        for flag in parameter.opts:
            description["flags"][flag] = entry | ({"takes": "nothing"} if parameter.is_flag else {})
        for flag in parameter.secondary_opts:
            description["flags"][flag] = {"takes": "nothing", "negates": parameter.opts[0]}
    return description


def setting_names(annotation, prefix=""):
    """Yield the dotted name of every setting below a type."""
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        for name, field in annotation.model_fields.items():
            yield prefix + name
            yield from setting_names(field.annotation, f"{prefix}{name}.")
    for argument in typing.get_args(annotation):
        yield from setting_names(argument, prefix)


def subclasses(cls):
    for subclass in cls.__subclasses__():
        yield subclass
        yield from subclasses(subclass)


def project_settings():
    """Return the class of a project file's settings, whatever its name and its module are."""
    sections = {"languages", "sources", "train", "execution"}
    (cls,) = {cls for cls in subclasses(BaseModel) if cls.model_fields.keys() >= sections}
    return cls


def describe_interface(checkout):
    """Return the description of the imported Termloom, and of the checkout's `prefect.yaml`."""
    exported = {name: getattr(termloom, name) for name in termloom.__all__}
    flows = {name: getattr(import_module(f"termloom_flows.{name}"), name) for name in FLOWS}
    classes = {name: value for name, value in exported.items() if inspect.isclass(value)}
    (classes["an item of Demo.comparisons"],) = typing.get_args(termloom.Demo.__annotations__["comparisons"])
    functions = {name: describe_parameters(value) for name, value in exported.items() if name not in classes}
    functions["fix_corpus"]["keyword"].pop("drafts", None)  # It has no effect, as drafts are always repaired.
    program = typer.main.get_command(app)
    deployments = yaml.safe_load((checkout / "prefect.yaml").read_text())["deployments"]
    return {
        "exported": list(exported),
        "functions": functions,
        "classes": {name: describe_class(cls) for name, cls in classes.items()},
        "commands": {
            name: describe_command(command) for name, command in ({"termloom": program} | program.commands).items()
        },
        "flows": {
            f"termloom_flows.{name}.{name}": {"name": flow.name} | describe_parameters(flow.fn)
            for name, flow in flows.items()
        },
        "deployments": {
            deployment["name"]: {
                key: value for key, value in deployment.items() if key not in ("name", "description")
            }
            for deployment in deployments
        },
        "settings": list(setting_names(project_settings())),
    }


def find_breaks(released, current, place=""):
    """Yield a message for each thing in `released` that `current` has lost or changed.

    These are no breaks: a new name, a new parameter with a default, a default for a required parameter, and a flag
    that may now be repeated.
    """
    if isinstance(released, dict) and isinstance(current, dict):
        if place.endswith("/positional") and list(current)[: len(released)] != list(released):
            yield f"{place}: the order was {list(released)}, and is {list(current)}"
        for name, value in released.items():
            if name in current:
                yield from find_breaks(value, current[name], f"{place}/{name}")
            else:
                yield f"{place}/{name} is gone"
        for name, value in current.items():
            default = value.get("default") if isinstance(value, dict) else value
            if name not in released and default == REQUIRED:
                yield f"{place}/{name} is new, and has no default"
    elif isinstance(released, list) and isinstance(current, list):
        yield from (f"{place}/{item} is gone" for item in released if item not in current)
    elif released not in (REQUIRED, current) and (released, current) != ("value", "values"):
        yield f"{place} was {released}, and is {current}"


class _PlainDumper(yaml.SafeDumper):
    def ignore_aliases(self, data):
        return True


if __name__ == "__main__":
    print("# The public interface of the release at e7077b1, as interface.py printed it there. Never change it.")
    style = {"sort_keys": False, "default_flow_style": None, "width": 110}
    yaml.dump(describe_interface(Path.cwd()), sys.stdout, _PlainDumper, **style)
