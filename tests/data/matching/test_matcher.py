import re
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from termloom_data.matching.matcher import TermMatcher

PHRASES = st.lists(st.sampled_from(["a", "ab", "B", "b", "cab"]), min_size=1, max_size=3).map(" ".join)


@pytest.mark.parametrize(
    ("terms", "text", "found"),
    [
        (["art"], "start the ART class", ["ART"]),
        (["file", "file name", "name"], "the file name of a file", ["file name", "file"]),
        (["C++", ".NET", "C"], "C++ and .NET, not C.", ["C++", ".NET", "C"]),
        (["北京", "北京大学", "Python 模块"], "北京大学的Python模块在北京", ["北京大学", "Python模块", "北京"]),
        (["straße"], "Die STRASSE hier", ["STRASSE"]),
        (["name", "%d files"], '%(name)s, {name}, <a name="x">Name</a>, %d files', ["Name", "%d files"]),
        (["", " "], "nothing", []),
    ],
)
def test_find(terms, text, found):
    assert [text[match.start : match.end] for match in TermMatcher(terms).find(text)] == found


@given(st.lists(PHRASES, max_size=5), st.lists(PHRASES, max_size=5).map(", ".join))
def test_it_agrees_with_a_plain_search(terms, text):
    matcher = TermMatcher(terms)
    plain = {found.span(1) for term in terms for found in re.finditer(rf"(?i)(?=\b({term})\b)", text)}
    assert {match[:2] for match in matcher.every(text)} == plain
    covered = [at for match in matcher.find(text) for at in range(match.start, match.end)]
    assert covered == sorted(set(covered))
    assert all(set(range(*span)) & set(covered) for span in plain)


@pytest.mark.parametrize(
    ("language", "terms", "text", "found"),
    [
        ("en", ["art", "new", "directory"], "Start the news in Directories of arts", ["Directories", "arts"]),
        ("en", ["API", "webhook", "sign in"], "APIs and webhooks signed in", ["APIs", "webhooks", "signed in"]),
        ("en", ["settings"], "one setting", []),
        ("en", ["real time", "a/b (c)"], "real-time a/b (c), real - time", ["real-time", "a/b (c)"]),
        (
            "de",
            ["künstliche Intelligenz", "Baum"],
            "künstlicher Intelligenz, Bäume",
            ["künstlicher Intelligenz", "Bäume"],
        ),
        ("ru", ["красная кнопка"], "нажмите красную кнопку", ["красную кнопку"]),
        ("zh", ["文件"], "打开文件夹", ["文件"]),
    ],
)
def test_with_a_language_it_finds_inflected_forms(language, terms, text, found):
    assert [text[match.start : match.end] for match in TermMatcher(terms, language).find(text)] == found


def test_the_form_in_the_text_beats_its_lemma():
    assert [match.term for match in TermMatcher(["setting", "settings"], "en").find("Settings")] == ["settings"]


def test_a_thread_finds_a_term_while_another_is_still_building_its_node():
    building, finish, armed = threading.Event(), threading.Event(), []

    class SlowTerm(str):
        """Holds up the first thread that sorts it into a node, once the matcher is made."""

        def lower(self):
            if armed and not building.is_set():
                building.set()
                finish.wait(30)
            return str.lower(self)

    matcher = TermMatcher([SlowTerm("file name")])
    armed.append(True)
    with ThreadPoolExecutor(1) as pool:
        first = pool.submit(matcher.find, "a file name")
        assert building.wait(30)
        second = matcher.find("a file name")
        finish.set()
    assert first.result() == second == [(2, 11, "file name")]
