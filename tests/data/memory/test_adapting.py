import pytest
from hypothesis import given
from hypothesis import strategies as st

from termloom_data.memory.adapting import adapt, skeleton
from termloom_data.memory.fuzzy import GAP, show_match
from termloom_data.memory.tokens import tokenise
from termloom_data.text.placeholders import protected_parts


@pytest.mark.parametrize(
    ("language", "source", "target", "sentence", "expected"),
    [
        ("de", "Delete %d files", "%d Dateien löschen", "Delete {count} files", "{count} Dateien löschen"),
        ("de", "{a} in {b}", "{b} enthält {a}", "{x} in {y}", "{y} enthält {x}"),
        ("de", "{a} in {b}", "{b} enthält {a}", "{b} in {a}", "{a} enthält {b}"),
        ("de", "%s: %s failed", "%s: %s schlug fehl", "%s: %m failed", "%s: %m schlug fehl"),
        ("de", "<b>Save</b> now", "Jetzt <b>speichern</b>", "<i>Save</i> now", "Jetzt <i>speichern</i>"),
        ("de", "Page 3 of 12", "Von 12 Seiten die 3", "Page 12 of 40", "Von 40 Seiten die 12"),
        ("de", "Pay 1,099.50 now", "Jetzt 1.099,50 zahlen", "Pay 12,000.25 now", "Jetzt 12.000,25 zahlen"),
        ("de", "Needs version 3.5", "Braucht Version 3.5", "Needs version 4.10.1", "Braucht Version 4.10.1"),
        ("de", "Open  the file", "Datei öffnen", "  Open the file ", "  Datei öffnen "),
        ("de", "Save the file.", "Datei speichern.", "Save the file", "Datei speichern"),
        ("de", "Save the file", "Datei speichern", "Save the file…", "Datei speichern…"),
        ("de", "Size in total", "Größe insg.", "Size in total:", "Größe insg.:"),
        ("fr", "File name", "Nom du fichier", "File name:", "Nom du fichier\xa0:"),
        ("fr", "File name:", "Nom du fichier\xa0:", "File name.", "Nom du fichier."),
        ("zh", "Delete it.", "删除它。", "Delete it?", "删除它？"),
        ("es", "Delete it?", "¿Borrarlo?", "Delete it?!", None),
        ("es", "Delete it", "Borrarlo", "Delete it?", None),
        ("ru", "Found 5 files", "Найдено 5 файлов", "Found 7 files", "Найдено 7 файлов"),
        ("ru", "Found 5 files", "Найдено 5 файлов", "Found 2 files", None),
        ("de", "Wait 2 days", "Zwei Tage warten", "Wait 3 days", None),
        ("de", "Page 3 of 3", "Seite 3 von 3", "Page 2 of 5", None),
        ("de", "Add 5 kg", "5 kg zugeben", "Add 2.5 kg", None),
        ("de", "{a} in {b}", "{b} enthält {a}", "%s in %d", None),
        ("de", "%s in %s", "%2$s enthält %1$s", "%s in %d", None),
    ],
)
def test_a_match_is_adapted_only_where_that_is_safe(language, source, target, sentence, expected):
    assert skeleton(tokenise(sentence)) == skeleton(tokenise(source))
    assert adapt(sentence, source, target, language) == expected


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Log in", "Login"),
        ("Open file", "open file"),
        ("Use int4", "Use int8"),
        ("Go to %s", "Go to 5"),
        ("A, b", "A b"),
    ],
)
def test_other_differences_are_not_adapted(one, other):
    assert skeleton(tokenise(one)) != skeleton(tokenise(other))


VALUES = st.lists(
    st.sampled_from(["{a}", "{b}", "%(c)s", "$D", "%1", "{ $e }"]), min_size=3, max_size=3, unique=True
)


@given(VALUES, VALUES, st.permutations(range(3)))
def test_each_new_placeholder_takes_the_place_of_its_old_one(old, new, order):
    def translated(values):
        return "Von {} nach {} mit {}".format(*(values[index] for index in order))

    source, sentence = ("From {} to {} with {}".format(*values) for values in (old, new))
    assert adapt(sentence, source, translated(old), "de") == translated(new)


def test_a_shown_match_has_the_sentences_masks_and_numbers():
    shown = show_match(
        'could not open "N1" after 30 tries: N2',
        ["N1", "N2"],
        'could not close "%s" after 5 tries: %m',
        "%m: konnte »%s« nach 5 Versuchen nicht schließen",
    )
    assert shown == ("N2: konnte »N1« nach 30 Versuchen nicht schließen", "close")


@given(st.lists(st.sampled_from(["open", "the", "file", "N1", "7", "in"]), min_size=1, max_size=6))
def test_a_shown_match_leaks_none_of_its_values(words):
    source, target = (
        "open the file {name} in 1,500 ms with utf8",
        "{name} in 1.500 ms mit utf8 öffnen (Seite 42, %d)",
    )
    shown = show_match(" ".join(words), ["N1"], source, target)
    assert GAP in shown.translation
    assert not protected_parts(shown.translation)
    assert not any(value in " ".join(shown) for value in ("500", "42", "utf8"))
