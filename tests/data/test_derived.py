import pytest

from termloom_data import derived
from termloom_data.derived import derived_folder


@pytest.fixture
def derive(tmp_path, monkeypatch):
    """A function that derives a file from a text. Its `built` lists the texts that it has really built."""
    monkeypatch.setenv("TERMLOOM_CACHE", str(tmp_path / "cache"))

    def derive(text):
        return (
            derived_folder("texts", text, lambda out: ((out / "a").write_text(text), derive.built.append(text)))
            / "a"
        )

    derive.built = []
    return derive


def test_it_is_built_once_and_again_when_it_is_damaged(derive):
    assert derive("one") == derive("one") != derive("two")
    derive("one").write_text("cut")
    assert derive("one").read_text() == "one"
    assert derive.built == ["one", "two", "one"]


def test_only_the_last_ones_are_kept(derive, monkeypatch):
    monkeypatch.setattr(derived, "_MOST_KEPT", 2)
    assert sum(path.exists() for path in list(map(derive, "abcd"))) == 2


def test_a_cache_that_cannot_be_written_costs_only_time(derive, tmp_path, caplog):
    (tmp_path / "cache").write_text("a file")
    assert derive("one").read_text() == "one"
    assert "Set TERMLOOM_CACHE" in caplog.text
