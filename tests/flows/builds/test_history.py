import pytest

import toy
from projects import encoded, outputs, redone, weights
from termloom import InputError, clean_project, list_builds, roll_back, run_project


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
