"""All that the release offered is still offered. `interface.yaml` describes it, and is never changed."""

import copy
from functools import reduce
from operator import getitem
from pathlib import Path

import pytest
import yaml

from release.interface import REQUIRED, describe_interface, describe_parameters, find_breaks

RELEASED = yaml.safe_load(Path(__file__).with_name("interface.yaml").read_text(encoding="utf-8"))
REMOVED = object()


@pytest.fixture(scope="module")
def current():
    return describe_interface(Path(__file__).parents[2])


@pytest.mark.parametrize("section", RELEASED)
def test_nothing_that_was_released_is_broken(current, section):
    assert list(find_breaks(RELEASED[section], current[section], section)) == []


def breaks_after(place, value):
    """Return the breaks that are found once the released interface has another value at one place."""
    changed = copy.deepcopy(RELEASED)
    *parents, name = place.split("/")
    parent = reduce(getitem, parents, changed)
    if value is REMOVED:
        del parent[name]
    else:
        parent[name] = value
    return list(find_breaks(RELEASED, changed))


@pytest.mark.parametrize(
    ("place", "value", "message"),
    [
        ("exported", RELEASED["exported"][1:], "Alignment is gone"),
        ("functions/read_pairs/keyword/encoding", REMOVED, "encoding is gone"),
        ("functions/clean_project/keyword/keep", "2", "keep was 1, and is 2"),
        ("functions/clean_project/keyword/keep", REQUIRED, "keep was 1, and is required"),
        ("functions/clean_project/keyword/force", REQUIRED, "force is new, and has no default"),
        ("functions/run_project/positional", {"until": "None", "project": REQUIRED}, "the order was"),
        ("classes/Translator/methods/stream", REMOVED, "stream is gone"),
        ("classes/Freed/constructor/positional/bytes", REMOVED, "bytes is gone"),
        ("classes/Finding/attributes", ["file", "line", "kind"], "expected is gone"),
        ("classes/InputError/bases", ["Exception"], "TermloomError is gone"),
        ("commands/termloom/flags/-q", REMOVED, "-q is gone"),
        ("commands/translate/flags/--beam/default", "5", "default was 4, and is 5"),
        ("commands/translate/flags/--json/takes", "value", "takes was nothing, and is value"),
        ("commands/translate/flags/--tone", {"takes": "value", "default": REQUIRED}, "--tone is new"),
        ("commands/run/flags/--until/choices", ["sets"], "glossary is gone"),
        ("flows/termloom_flows.train.train/name", "train", "name was termloom-train, and is train"),
        ("deployments/rebuild/work_pool/name", "other", "name was termloom-cpu, and is other"),
        ("settings", [name for name in RELEASED["settings"] if name != "train.epochs"], "train.epochs is gone"),
    ],
)
def test_a_break_is_found(place, value, message):
    assert message in "\n".join(breaks_after(place, value))


@pytest.mark.parametrize(
    ("place", "value"),
    [
        ("functions/sync_project", {"positional": {"corpus": REQUIRED}, "keyword": {}}),
        ("functions/run_project/positional/verbose", "False"),
        ("functions/filter_corpus/positional/out", "None"),
        ("commands/translate/flags/--meaning", {"takes": "value", "default": "None"}),
        ("classes/Unmet/attributes", ["risk", *RELEASED["classes"]["Unmet"]["attributes"]]),
        ("settings", ["sync", *RELEASED["settings"]]),
    ],
)
def test_an_addition_is_no_break(place, value):
    assert breaks_after(place, value) == []


def test_a_parameter_that_changes_its_kind_is_a_break():
    released = describe_parameters(lambda corpus, out=None: None)
    for changed in (lambda corpus, *, out=None: None, lambda corpus, out=None, /: None):
        assert "/positional/out is gone" in find_breaks(released, describe_parameters(changed))
