"""Writing a user's outputs."""

import errno
import gzip
import os
import resource
import sqlite3
import stat
from contextlib import closing, contextmanager
from pathlib import Path

import polars as pl
import pytest

from termloom_data.errors import InputError
from termloom_data.files import atomic_files, atomic_path, protect_inputs, write_lines
from termloom_data.spill import SpillBuffer, spilling_in


def write_in_folder(path, lines):
    with atomic_files(path.parent) as draft:
        write_lines(draft / path.name, lines)


@pytest.fixture(params=[write_lines, write_in_folder])
def write(request):
    return request.param


@pytest.fixture
def earlier(tmp_path):
    (path := tmp_path / "de.txt").write_text("earlier\n")
    return path


@contextmanager
def little_room():
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@pytest.mark.parametrize("target", ["de.txt", "new/de.txt"])
def test_a_link_stays_and_leads_to_the_output(tmp_path, earlier, write, target):
    (link := tmp_path / "link").symlink_to(target)
    write(link, ["new"])
    assert link.is_symlink() and (tmp_path / target).read_text() == "new\n"


def test_the_mode_and_the_owner_stay(earlier, write):
    earlier.chmod(0o640)
    if os.geteuid() == 0:
        os.chown(earlier, 12, 34)
    os.utime(earlier, (0, 0))
    before = earlier.stat()
    write(earlier, ["new"])
    after = earlier.stat()
    assert (after.st_mode, after.st_uid, after.st_gid) == (before.st_mode, before.st_uid, before.st_gid)
    assert after.st_mtime > 0


@pytest.mark.parametrize("text", ["new", "a longer text than before"])
def test_a_hard_link_stays(tmp_path, earlier, write, text):
    (tmp_path / "twin").hardlink_to(earlier)
    write(earlier, [text])
    assert (tmp_path / "twin").read_text() == f"{text}\n"


def test_a_pipe_is_written_to(tmp_path, write):
    os.mkfifo(pipe := tmp_path / "pipe")
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        protect_inputs([pipe], [])
        write(pipe, ["new"])
        assert reader.read() == b"new\n" and stat.S_ISFIFO(pipe.stat().st_mode)


def test_standard_output_is_added_to_even_if_it_is_a_file(capfd):
    os.write(1, b"earlier\n")
    write_lines(Path("/dev/stdout"), ["new"])
    assert capfd.readouterr().out == "earlier\nnew\n"


def test_the_name_may_be_long_and_ask_for_compression(tmp_path):
    write_lines(path := tmp_path / f"{'a' * 250}.gz", ["new"])
    assert gzip.decompress(path.read_bytes()) == b"new\n"


def test_a_read_only_file_is_refused(earlier, write):
    earlier.chmod(0o444)
    for attempt in (protect_inputs, lambda paths, _: write(*paths, ["new"])):
        with pytest.raises(InputError, match="read-only"):
            attempt([earlier], [])
    assert earlier.read_text() == "earlier\n"


@pytest.mark.parametrize("name", ["a" * 300, f"new/{'a' * 300}/de.po", "circle", "de.txt/a", "/proc/new/de.po"])
def test_an_output_that_cannot_be_written_is_refused_without_a_trace(tmp_path, earlier, name):
    (tmp_path / "circle").symlink_to("circle")
    with pytest.raises(InputError, match="be written"):
        protect_inputs([tmp_path / "sound" / "de.po", tmp_path / name], [])
    assert {path.name for path in tmp_path.iterdir()} == {"circle", "de.txt"}


def test_a_full_disk_names_the_output_and_leaves_it_whole(tmp_path, earlier, write):
    with pytest.raises(OSError) as raised, little_room():
        write(earlier, ["new"] * 1000)
    assert raised.value.filename == str(earlier)
    assert earlier.read_text() == "earlier\n" and list(tmp_path.iterdir()) == [earlier]


def test_a_full_disk_names_the_folder_of_a_spill(tmp_path):
    with pytest.raises(OSError) as raised, spilling_in(tmp_path), little_room():
        SpillBuffer().add(pl.DataFrame({"id": range(10_000)}), spill=True)
    assert raised.value.filename == str(tmp_path)


def test_a_full_database_is_a_full_disk(tmp_path):
    path = tmp_path / "index"
    with pytest.raises(OSError) as raised, atomic_path(path) as draft, closing(sqlite3.connect(draft)) as database:
        database.executescript("PRAGMA max_page_count = 1; CREATE TABLE a (b)")
    assert (raised.value.errno, raised.value.filename) == (errno.ENOSPC, str(path))


def test_termloom_s_own_link_is_replaced(tmp_path, earlier):
    (link := tmp_path / "current").symlink_to(earlier)
    with atomic_path(link) as draft:
        draft.symlink_to("next")
    assert link.readlink() == Path("next") and earlier.read_text() == "earlier\n"
