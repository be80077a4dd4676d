import pytest

import toy
from projects import edit, encoded, outputs, redone, weights
from termloom import InputError, clean_project, list_builds, rebuild_project, roll_back, run_project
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


def test_a_model_is_renewed_when_enough_has_changed_and_only_by_a_better_one(copy, caplog):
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


def test_going_back_and_cleaning(copy, cli):
    before, aligned = outputs(copy), encoded(copy, "align")
    assert "no earlier build" in cli("rollback", copy).stderr
    for count in (390, 380, 370):
        toy.write_corpus(copy, toy.pairs(count))
        run_project(copy, "glossary")
    newest, second, third, oldest = (build.id for build in list_builds(copy))
    (copy / "glossary.tsv").write_text("source\ttarget\ncat\tKatze\n")
    assert cli("rollback", copy, "--to", oldest[:7]).returncode == 0
    assert outputs(copy) == before
    assert "Katze" in (copy / "glossary.saved-1.tsv").read_text()
    assert cli("builds", copy).stdout.count("withdrawn") == 3
    assert "names no single build" in cli("rollback", copy, "--to", "zz").stderr
    (copy / ".termloom/builds" / third / "report.html").unlink()
    with pytest.raises(InputError, match="damaged"):
        roll_back(copy, to=third)

    roll_back(copy, to=newest)
    files = set(copy.rglob("*"))
    foreseen = clean_project(copy, dry_run=True)
    assert set(copy.rglob("*")) == files
    assert clean_project(copy) == foreseen
    assert (foreseen.builds, foreseen.steps > 20, foreseen.bytes > 0) == ([second, third], True, True)
    assert [build.id for build in list_builds(copy)] == [newest, oldest]
    assert redone(run_project(copy, "glossary")) == set()
    assert (weights(copy), encoded(copy, "align")) == (before[0], aligned)
