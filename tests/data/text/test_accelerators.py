"""Telling a menu's shortcut from an ampersand that means "and"."""

import pytest

from termloom_data.morphology import morphology_of
from termloom_data.text.accelerators import find_accelerator, without_accelerator


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        ("E&xit", "Exit"),
        ("Pre&ferences", "Preferences"),
        ("Save &As…", "Save As…"),
        ("Java&Script", "JavaScript"),
        ("Book&mark", "Bookmark"),
        ("Copy U&RL", "Copy URL"),
        ("Plu&gins", "Plugins"),
        ("AT&T &account", "AT&T account"),
        ("Allow drag&drop in e&ditors", "Allow drag&drop in editors"),
        ("&Always allow this for the server in future.", "Always allow this for the server in future."),
    ],
)
def test_an_accelerator_is_found_and_removed(text, plain):
    found = find_accelerator(text, morphology_of("en").lemmas)
    assert text[: found.place] + text[found.place + 1 :] == without_accelerator(text, "&") == plain


@pytest.mark.parametrize(
    "text",
    ["Miller&Miller", "AT&T", "R&D", "r&d", "drag&drop", "Barnes&Noble", "Dolce&Gabbana", "B&Bs", "Pens, ink, &c.",
     "Shares of Miller &Sons rose after the merger.", "Then pass &value to the function that reads it."],
)  # fmt: skip
def test_an_ampersand_that_is_text(text):
    assert find_accelerator(text, morphology_of("en").lemmas) is None


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        ("Drag&Drop &erlauben", "Drag&Drop erlauben"),
        ("AT&T-Konto ö&ffnen", "AT&T-Konto öffnen"),
        ("Barnes&Noble öffnen", "Barnes&Noble öffnen"),
        ("打开&O", "打开O"),
    ],
)
def test_a_translation_keeps_the_ampersand_of_a_name(text, plain):
    assert without_accelerator(text, "&") == plain
