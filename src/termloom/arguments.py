"""The types of the public functions' arguments, and their conversion to paths and settings."""

from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict, TypeVar

from pydantic import ValidationError

from termloom_data.errors import InputError
from termloom_data.formats.reading import Reading
from termloom_data.formats.segment import Segment
from termloom_data.presets import align_quality, with_preset
from termloom_data.settings import Settings
from termloom_flows.config.yaml_file import PROJECT_FILE

if TYPE_CHECKING:
    import polars as pl

    from termloom_data.alignment.aligner import AlignSettings

File = str | PathLike[str]
Corpus = File | Sequence[File]
"""Bilingual files, two line-aligned files with the source first, folders, or patterns with `*`."""
S = TypeVar("S", bound=Settings)


class ReadOptions(TypedDict, total=False):
    """Options for reading a file. Each is worked out from the file unless it is given."""

    encoding: str | None
    separator: str | None
    columns: str | Sequence[str | int] | None
    sheet: str | int | None
    drafts: bool | None


class TranslatorOptions(TypedDict, total=False):
    """The arguments of `Translator`, after its model."""

    glossary: File | None
    memory: Corpus | None
    force: bool
    force_mined: bool
    first_sense: bool
    src: str | None
    tgt: str | None
    prompt: str | None
    beam: int
    engine: str
    vdba: bool
    gated_decoding: bool
    url: str | None
    style: str | None
    template: File | None
    llm: Mapping[str, Any] | None


def paths(corpus: Corpus) -> list[Path]:
    return [Path(corpus)] if isinstance(corpus, str | PathLike) else [Path(file) for file in corpus]


def project_file(project: File) -> Path:
    """Return the project file that a path means, which may be its folder."""
    return Path(project, PROJECT_FILE) if Path(project).is_dir() else Path(project)


def is_project(path: Path, or_folder: bool = True) -> bool:
    """Return whether a path is a project file, or with `or_folder` the folder of one."""
    from termloom_data.formats.kinds import is_project_file

    return is_project_file(path) or (or_folder and (path / PROJECT_FILE).is_file())


def require_pair(src: str | None, tgt: str | None) -> tuple[str, str]:
    """Return the two codes, which only a project may leave out."""
    if not src or not tgt:
        raise InputError(f"--{'tgt' if src else 'src'} is missing. Give both languages, or name a project file.")
    return src, tgt


def given(**values: Any) -> dict[str, Any]:
    """Return the arguments that aren't None."""
    return {name: value for name, value in values.items() if value is not None}


def section(kind: type[S], name: str, preset: str | None, changes: Mapping[str, Any]) -> S:
    """Return a checked section of the settings: the preset's values, with the changes applied."""
    try:
        return kind.model_validate(with_preset(preset, {name: changes})[name] if preset else changes)
    except ValidationError as error:
        problem = error.errors()[0]
        place = ".".join(map(str, (name, *problem["loc"])))
        raise InputError(f"{place}: {problem['msg'].removeprefix('Value error, ')}. Correct it.") from None


def reading(src: str, tgt: str, options: Mapping[str, Any]) -> Reading:
    """Return the checked settings for reading files, from a function's `ReadOptions`."""
    for name in options.keys() - ReadOptions.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {name!r}")
    try:
        return Reading.model_validate(given(**options)).in_locales(src, tgt)
    except ValidationError as error:
        problem = error.errors()[0]
        raise InputError(f"--{problem['loc'][0]}: {problem['msg'].removeprefix('Value error, ')}.") from None


def alignment(preset: str, quality: str | None, tuned: File | None, **changes: Any) -> "AlignSettings":
    """Return the aligner's settings. With a `tuned` file, the quality is `accurate` unless another is named."""
    from termloom_data.alignment.aligner import CONTEXT_METHODS, AlignSettings
    from termloom_data.alignment.tuned import tuned_settings

    chosen = quality or ("accurate" if tuned else None)
    values = align_quality(chosen) | given(tuned=tuned, **changes)
    values = (tuned_settings(Path(tuned)) if tuned else {}) | values
    values = with_preset(preset, {"align": values}, tunes=chosen == "accurate")["align"]
    settings = section(AlignSettings, "align", None, values)
    if quality == "accurate" and settings.method != "context":
        raise InputError("--quality accurate tunes the method `context`. Leave out --method.")
    if changes.get("threshold") is not None and settings.method in CONTEXT_METHODS:
        raise InputError(f"--threshold is for the method `softmax`. With `{settings.method}`, use --confidence.")
    if changes.get("confidence") is not None and settings.method not in CONTEXT_METHODS:
        raise InputError("--confidence is for the method `context`. Add --method context, or use --threshold.")
    return settings


def table(rows: Iterable[Segment], files: Sequence[Path]) -> "pl.DataFrame":
    import polars as pl

    from termloom_data.ingest import tabulate_files

    return pl.concat(tabulate_files(rows, files))
