"""Outputs that can't be written, and files that a command only reads."""

import subprocess
import sys
from pathlib import Path

import pytest

import termloom
from termloom_data.errors import InputError

pytestmark = pytest.mark.skipif(not Path("/dev/full").exists(), reason="It needs a device that is always full.")
LANGUAGES = {"src": "en", "tgt": "de"}


@pytest.fixture
def corpus(tmp_path):
    (path := tmp_path / "a.tsv").write_text("file\tDatei\n")
    return path


@pytest.mark.parametrize("name", [None, "full.tmx", "full.xlsx"])
def test_a_full_disk_is_one_line_with_the_output_s_name(tmp_path, corpus, name):
    command = [sys.executable, "-c", "from termloom.cli import main; main()", "-q", "convert", "corpus", corpus]
    command += ["--src", "en", "--tgt", "de"]
    if name:
        (tmp_path / name).symlink_to("/dev/full")
        command += ["--out", name]
    with Path("/dev/full").open("w") as full:
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True, cwd=tmp_path, check=False)
    assert done.returncode == 1 and done.stderr.count("\n") == 1
    assert done.stderr.startswith(f"error: {name or 'standard output'}: No space left")


def test_waivers_may_be_read_only_unless_they_are_written(tmp_path, corpus):
    (waivers := tmp_path / "waivers.jsonl").touch(0o444)
    assert not termloom.check_corpus(corpus, corpus, waive=waivers, **LANGUAGES).findings
    with pytest.raises(InputError, match="read-only"):
        termloom.check_corpus(corpus, corpus, waive=waivers, write_waivers=True, **LANGUAGES)


def test_a_project_that_cannot_be_written_is_refused_before_its_corpus_is_read():
    with pytest.raises(InputError, match="can't be written"):
        termloom.init_project("/proc/project", "missing.tsv", **LANGUAGES)
