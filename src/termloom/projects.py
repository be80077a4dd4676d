"""`termloom init`, `termloom run`, `termloom rebuild` and `termloom compare`."""

import logging
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Unpack

from termloom.arguments import Corpus, File, ReadOptions, given, paths, reading
from termloom_data.errors import InputError
from termloom_data.files import write_lines
from termloom_data.formats.corpora.public import PREFIX, is_public
from termloom_data.formats.corpora.reader import read_corpus
from termloom_data.formats.termbases.review import start_review
from termloom_data.ingest import Source
from termloom_data.presets import choose_preset, overlay
from termloom_data.text.languages import Languages, parse_language
from termloom_flows.builds.store import Builds
from termloom_flows.config.plan import check_inputs, protect_project
from termloom_flows.config.project_file import resolve_paths, validate_project
from termloom_flows.config.recipes import read_recipe
from termloom_flows.config.template import project_lines
from termloom_flows.launch.launcher import launch, launch_comparison, launch_rebuild
from termloom_models.methods import METHODS
from termloom_models.senses.settings import BASELINE, PAPER

if TYPE_CHECKING:
    from termloom_flows.compare import Comparison
    from termloom_flows.pipeline import RunResult

log = logging.getLogger("termloom")
PROJECT_FILE = "termloom.yaml"
REVIEW_FILE = "review.tsv"
_HELD_OUT = 1000
"""The sentences to aim at for each held-out set, within `_LARGEST_SHARE`."""
_LARGEST_SHARE = 0.05
_PUBLIC_ROWS = 1_000_000
"""Taken for the size of a corpus that is yet to be fetched."""
_T5_TARGETS = ("de", "fr", "ro")


def _name(path: File, folder: Path) -> str:
    """Relative for a file inside the project and absolute for one outside, so that the project can move."""
    if str(path).startswith(PREFIX):
        return str(path)
    whole = Path(path).parent.resolve() / Path(path).name
    return str(whole.relative_to(folder.resolve()) if whole.is_relative_to(folder.resolve()) else whole)


def _apply(values: dict[str, Any], settings: Mapping[str, Any]) -> dict[str, Any]:
    """Set dotted names, such as `train.epochs` or `sources.docs.max_length`."""
    for name, value in settings.items():
        first, _, rest = name.partition(".")
        if first == "sources" and rest:
            title, _, key = rest.rpartition(".")
            if not (named := [source for source in values["sources"] if source["name"] == title]):
                known = ", ".join(source["name"] for source in values["sources"])
                raise InputError(f"--set {name}: no source is named {title!r}. The sources are: {known}.")
            named[0][key] = value
            continue
        for key in reversed(name.split(".")):
            value = {key: value}
        values = overlay(values, value)
    return values


def source_name(path: Path) -> str:
    """A public corpus has its whole id."""
    if str(path).startswith(PREFIX):
        return str(path).removeprefix(PREFIX)
    names = (Path(part).stem for part in reversed(path.absolute().parts) if "*" not in part and part != "..")
    return next(names) or "corpus"


def _with_recipe(values: dict[str, Any], recipe: str | None) -> dict[str, Any]:
    """The paper's data is taken where no corpus is given."""
    paper = read_recipe(recipe) if recipe else {}
    sources, languages = paper.pop("sources", []), paper.pop("languages", {})
    if not values["sources"]:
        if not recipe:
            raise InputError(
                "No corpus was given. Name one bilingual file or two line-aligned files, or a --recipe."
            )
        if {*languages.values()} != {*map(parse_language, values["languages"].values())}:
            raise InputError(
                f"--recipe: its data is in {' and '.join(languages.values())}. Use those, or name a corpus."
            )
        paper["sources"] = sources
    return overlay(values, paper)


def _count_pairs(source: Source, languages: Languages) -> int:
    return sum(not row.reason for row in read_corpus(source.files, languages, source.read))


def init_project(
    folder: File,
    corpus: Corpus | Mapping[str, Corpus],
    *,
    src: str,
    tgt: str,
    glossary: File | None = None,
    titles: File | None = None,
    idioms: File | None = None,
    preset: str | None = None,
    from_scratch: bool = False,
    settings: Mapping[str, Any] | None = None,
    exclude: Corpus = (),
    recipe: str | None = None,
    **options: Unpack[ReadOptions],
) -> Path:
    """Write a commented `termloom.yaml` into the folder, and return its path.

    `corpus` may be several, by name. `settings` sets any others, by dotted names such as `train.epochs`.
    `exclude` names test sets to keep out of training. `recipe` takes a paper's full-size settings: `varco-mt` or
    `d-lcnmt`, and with an empty `corpus` its public data too. An empty `review.tsv` is written too. `options` say
    how the first corpus is read.
    """
    folder, languages, settings = Path(folder), Languages.of(src, tgt), settings or {}
    path = folder / PROJECT_FILE
    if path.exists():
        raise InputError(f"{path}: it exists already. Edit it, or choose another folder.")
    if not isinstance(corpus, Mapping):
        corpus = {source_name(paths(corpus)[0]): corpus} if paths(corpus) else {}
    lists = given(glossary=glossary, titles=titles, idioms=idioms)
    values: dict[str, Any] = {
        "preset": choose_preset(preset),
        "languages": {"source": src, "target": tgt},
        "sources": [
            {"name": name, "files": [_name(f, folder) for f in paths(own)]} for name, own in corpus.items()
        ],
        "filter": {"exclude": [_name(file, folder) for file in paths(exclude)]},
        "terms": {name: _name(file, folder) for name, file in lists.items()},
    }
    for source in values["sources"][:1]:
        source["read"] = reading(languages.source, languages.target, options).model_dump()
    values = _apply(_with_recipe(values, recipe), settings)
    project = resolve_paths(validate_project(values, "--set"), folder.resolve())
    protect_project(project, Builds(path).outputs)
    check_inputs(project)

    training = [source for source in project.sources if source.role == "train"]
    public = any(is_public(path) for source in training for path in source.files)
    rows = _PUBLIC_ROWS if public else sum(_count_pairs(source, languages) for source in training)
    if not rows:
        raise InputError(
            f"{project.sources[0].files[0]}: the corpus has no rows with a translation. Check the path."
        )
    share = float(f"{min(_HELD_OUT / rows, _LARGEST_SHARE):.1g}")
    suited: dict[str, Any] = {"split": {"dev_share": share, "test_share": share}}
    chosen = values.get("train") or {}
    adds = any(METHODS[name].network != "plain" for name in chosen.get("methods", ()))
    stage1 = project.senses.chooser == "stage1" and project.senses.encoder in (BASELINE, PAPER)
    own_model = from_scratch or chosen.keys() & {"pretrained", "network", "tuning_epochs"} or adds or stage1
    if project.preset == "cpu" and languages.source == "en" and languages.target in _T5_TARGETS and not own_model:
        suited["train"] = {"pretrained": "google-t5/t5-small"}
        log.info("The project fine-tunes t5-small, which knows this pair. --from-scratch trains a new network.")
    if "terms.review" not in settings and not project.terms.review:
        values = overlay(values, {"terms": {"review": REVIEW_FILE}})
        if not (folder / REVIEW_FILE).exists():
            start_review(folder / REVIEW_FILE)
    write_lines(
        path, project_lines(validate_project(overlay(suited, values), "--set"), chosen, values.get("senses") or {})
    )
    return path


def project_file(project: File) -> Path:
    return Path(project, PROJECT_FILE) if Path(project).is_dir() else Path(project)


def run_project(
    project: File, until: Literal["glossary"] | None = None, *, keep_better: bool = False
) -> "RunResult":
    """Run the flows on a project file (or its folder), and leave the outputs beside it.

    With `keep_better`, the current model stays if the new one scores worse on the development set.
    Shards run in new processes, so a script must call this under `if __name__ == "__main__":`.
    """
    return launch(project_file(project), until, keep_better)


def rebuild_project(project: File) -> "RunResult":
    """Do once what the schedule does: rebuild, retrain if enough has changed, and keep the better model.

    As with `run_project`, a script must call this under `if __name__ == "__main__":`.
    """
    return launch_rebuild(project_file(project))


def compare_methods(project: File) -> "Comparison":
    """Train and score the systems under `compare`, and leave `comparison.html` and `comparison.json`.

    As with `run_project`, a script must call this under `if __name__ == "__main__":`.
    """
    return launch_comparison(project_file(project))
