import pytest

from termloom_tasks.cache import Cache


def writing(text):
    return lambda folder: (folder / "out").write_text(text)


def test_a_step_belongs_to_its_inputs_content_and_not_their_path(tmp_path):
    cache, first, second = Cache(tmp_path / "cache"), tmp_path / "a", tmp_path / "b"
    for path in (first, second):
        path.write_text("same")
    folder, hit = cache.step("count", [1, first], writing("one"))
    assert not hit
    assert cache.step("count", [1, second], writing("two")) == (folder, True)
    assert not cache.step("count", [2, first], writing("three"))[1]
    first.write_text("edit")
    assert not cache.step("count", [1, first], writing("four"))[1]
    assert (folder / "out").read_text() == "one"


def test_a_failed_step_leaves_nothing(tmp_path):
    def failing(folder):
        writing("half")(folder)
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        Cache(tmp_path).step("count", [], failing)
    assert not list((tmp_path / "steps" / "count").iterdir())


def test_a_missing_file_is_computed_again(tmp_path):
    folder, _ = Cache(tmp_path).step("count", [], writing("one"))
    (folder / "out").unlink()
    assert Cache(tmp_path).step("count", [], writing("two")) == (folder, False)
    assert (folder / "out").read_text() == "two"
