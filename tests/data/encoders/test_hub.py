"""Finding a model in the download cache, which other libraries fill too."""

import json
import shutil

import huggingface_hub
import pytest

from termloom_data.encoders.hub import find_model
from termloom_data.errors import InputError
from termloom_data.filters.similarity import SimilarityScorer, SimilaritySettings

COMMIT = "c" * 40


@pytest.fixture
def repository(encoder, tmp_path, monkeypatch):
    """The cache's folder for `lab/model`, on a machine that is offline."""
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)
    folder = tmp_path / "models--lab--model"
    shutil.copytree(encoder, folder / "snapshots" / COMMIT)
    (folder / "refs").mkdir()
    (folder / "refs" / "main").write_text(COMMIT)
    return folder


def for_similarity():
    return SimilarityScorer.of(SimilaritySettings(model="lab/model")).model


def write_listing(repository, *unfetched):
    """Write the hub client's list of the commit's files: those of the snapshot, and some more."""
    snapshot = repository / "snapshots" / COMMIT
    names = [path.relative_to(snapshot).as_posix() for path in snapshot.rglob("*.*")]
    files = {name: {"size": 1, "blob_id": "b" * 40} for name in (*names, *unfetched)}
    (repository / "trees").mkdir()
    (repository / "trees" / f"{COMMIT}.json").write_text(json.dumps({"format_version": 1, "files": files}))


@pytest.mark.parametrize("unfetched", ["onnx/config.json", "data_config.json", "vocab.txt"])
def test_a_cached_model_needs_only_the_files_that_are_read(repository, unfetched, caplog):
    write_listing(repository, unfetched)
    with caplog.at_level("INFO", "termloom"):
        assert for_similarity().revision == COMMIT
    assert "Downloading" not in caplog.text


def test_a_model_that_was_fetched_by_its_commit_is_found(repository):
    shutil.rmtree(repository / "refs")
    assert find_model("lab/model", "align.model").revision == COMMIT


def test_the_main_branch_is_preferred_if_it_is_complete(repository):
    older = shutil.copytree(repository / "snapshots" / COMMIT, repository / "snapshots" / ("a" * 40))
    assert find_model("lab/model", "align.model").revision == COMMIT
    weights = repository / "snapshots" / COMMIT / "model.safetensors"
    weights.unlink()
    weights.symlink_to("deleted-blob")
    assert find_model("lab/model", "align.model").path == older


@pytest.mark.parametrize("lost", ["tokenizer_config.json", "2_Dense/model.safetensors"])
def test_an_interrupted_download_is_not_taken_for_the_model(repository, lost):
    write_listing(repository)
    (repository / "snapshots" / COMMIT / lost).unlink()
    with pytest.raises(InputError, match=r"similarity\.model: .* can't be downloaded"):
        for_similarity()


def test_what_transformers_cached_aligns_and_is_completed_for_similarity(repository, caplog):
    (repository / "snapshots" / COMMIT / "modules.json").unlink()
    with caplog.at_level("INFO", "termloom"):
        find_model("lab/model", "align.model")
        assert "Downloading" not in caplog.text
        for_similarity()
    assert "Downloading" in caplog.text
