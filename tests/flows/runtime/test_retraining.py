import re

import toy
from projects import edit, weights
from termloom import list_builds, rebuild_project, roll_back, run_project
from termloom_data.datasets.set_files import read_set
from termloom_flows.builds.store import Builds
from termloom_flows.config.project_file import load_project
from termloom_flows.runtime.retraining import decide_retraining


def held_out(folder):
    return {
        split: {e.id for e in read_set(folder / ".termloom/current/data/sets", split, 1)}
        for split in ("dev", "test")
    }


def add_file(folder, name, rows):
    (folder / name).write_text("".join(f"{source}\t{target}\n" for source, target in rows), encoding="utf-8")


def trained(result):
    return "train forcegen" in result.stages


def test_change_is_measured_from_the_current_model_and_not_from_a_refused_one(copy, tmp_path):
    builds, settings = Builds(copy / "termloom.yaml"), load_project(copy / "termloom.yaml")
    builds.note_training(toy.write_sets(tmp_path, lambda source, noun: toy.NOUNS[noun], 90))
    retraining = decide_retraining(builds, builds.part("data").files["sets"], settings)
    assert (retraining.due, retraining.reason.split()[0]) == (False, "0.0%")


def test_a_model_is_retrained_when_enough_has_changed_and_replaced_only_by_a_better_one(copy, caplog):
    caplog.set_level("INFO", "termloom")
    project, rows, first, held = copy / "termloom.yaml", toy.pairs(520), weights(copy), held_out(copy)
    project.write_text(
        project.read_text().replace("sources:\n", "sources:\n  - {name: new, files: ['new-*.tsv']}\n")
    )
    edit(copy, "train", methods=["forcegen"], epochs=0.3, validations=1)

    add_file(copy, "new-1.tsv", rows[400:415])
    assert not trained(rebuild_project(copy))
    assert (weights(copy), list_builds(copy)[0].pairs) == (first, 415)

    add_file(copy, "new-2.tsv", rows[415:430])  # Small changes add up.
    assert trained(rebuild_project(copy))
    assert "The current one scores" in caplog.text
    assert (weights(copy), list_builds(copy)[0].pairs) == (first, 430)
    assert (copy / "scores.json").exists()
    assert not trained(rebuild_project(copy))
    assert re.search(r"\b\d\.\d% of the training pairs have changed, but only 0.0% since", caplog.text)

    run_project(copy)  # Asked for by name, even a worse model is taken.
    poor = weights(copy)
    edit(copy, "train", epochs=6)
    add_file(copy, "new-2.tsv", rows[415:])
    assert trained(rebuild_project(copy))
    assert len({first, poor, weights(copy)}) == 3
    now = held_out(copy)
    assert all(held[split] <= now[split] for split in held)

    assert roll_back(copy).pairs == 520
    assert weights(copy) == poor
    assert not trained(rebuild_project(copy))
    assert weights(copy) == poor
    roll_back(copy)
    assert weights(copy) == first
