import shutil

import pytest

import toy
from projects import encoded, outputs, redone, weights
from termloom import InputError, clean_project, list_builds, list_history, roll_back, run_project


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


def follow_links(project, folder):
    shutil.copytree(project, folder)


def zip_and_unpack(project, folder):
    """Python's zip files have an empty folder for a link to a folder."""
    shutil.unpack_archive(shutil.make_archive(folder, "zip", project), folder)


def links_as_text(project, folder):
    """Where there are no links, unpacking gives a file with the target's name."""
    for link in [path for path in shutil.copytree(project, folder, symlinks=True).rglob("*") if path.is_symlink()]:
        target = link.readlink()
        link.unlink()
        link.write_text(str(target))


def test_a_copy_without_links_keeps_its_history(copy, tmp_path):
    before = outputs(copy)
    for count in (390, 380):
        toy.write_corpus(copy, toy.pairs(count))
        run_project(copy, "glossary")
    roll_back(copy, last_run=True)
    history = list_history(copy)
    assert [entry.state for entry in history] == ["withdrawn", "current", "earlier"]
    shutil.rmtree(copy / ".termloom/cache")
    for make_copy in (follow_links, zip_and_unpack, links_as_text):
        make_copy(copy, folder := tmp_path / make_copy.__name__)
        assert list_history(folder) == history
        assert clean_project(folder).builds == [history[0].id]
        assert outputs(folder) == outputs(copy)
        assert (roll_back(folder).id, outputs(folder)) == (history[2].id, before)
        assert not list(folder.rglob("*.saved-*"))
