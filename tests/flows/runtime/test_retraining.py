import toy
from projects import edit, weights
from termloom import list_builds, rebuild_project, roll_back, run_project
from termloom_data.datasets.set_files import read_set


def held_out(folder):
    return {
        split: {e.id for e in read_set(folder / ".termloom/current/data/sets", split, 1)}
        for split in ("dev", "test")
    }


def add_file(folder, name, rows):
    (folder / name).write_text("".join(f"{source}\t{target}\n" for source, target in rows), encoding="utf-8")


def trained(result):
    return "train forcegen" in result.stages


def test_a_model_is_retrained_when_enough_has_changed_and_replaced_only_by_a_better_one(copy, caplog):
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
