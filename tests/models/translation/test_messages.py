"""Messages with markup, choices, line breaks and numbers, through backends that misbehave."""

import random
import re
import shutil
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scripted import translator, umlauts
from termloom import InputError, Translator
from termloom_data.files import read_json, write_json
from termloom_data.text.placeholders import protected_parts


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("Open the **big door** now.", "Open the **big döör** nöw."),
        ("Read [our rules](https://example.org/a_b) today.", "Reäd [öür rüles](https://example.org/a_b) tödäy."),
        ('Go <a href="u">to <b>our</b> shop</a> soon.', 'Gö <a href="u">tö <b>öür</b> shöp</a> söön.'),
        ("Press &lt;em&gt;Start&lt;/em&gt; now.", "Press &lt;em&gt;Stärt&lt;/em&gt; nöw."),
        ("Open the &window", "Open the &windöw"),
        ("Not found.\n\n  Try again.\n", "Nöt föünd.\n\n  Try ägäin.\n"),
        ("{g, select, male {his car} other {a car}}", "{g, select, male {his cär} other {ä cär}}"),
        (
            "You got {n, plural, =0 {no card} one {# card} other {# cards}}.",
            "{n, plural, =0 {Yöü göt nö cärd.} one {Yöü göt # cärd.} other {Yöü göt # cärds.}}",
        ),
    ],
)
def test_the_words_are_translated_and_the_rest_stays(monkeypatch, source, expected):
    (result,) = translator(monkeypatch).explain([source])
    assert (result.translation, result.unmet) == (expected, ())


def test_formatting_follows_its_words_to_their_new_place(monkeypatch):
    words = {"Save": "speichern", "page": "Seite", "this": "diese"}

    def backwards(text):
        return " ".join(re.sub(r"\w+", lambda word: words[word[0]], part) for part in reversed(text.split()))

    (result,) = translator(monkeypatch, backwards).translate(["<b>Save</b> this <i>page</i>"])
    assert result == "<i>Seite</i> diese <b>speichern</b>"


def test_a_plural_gets_the_target_s_categories_each_translated_with_its_number(monkeypatch):
    forms = {"1 file": "1 файл", "2 files": "2 файла", "5 files": "5 файлов"}
    russian = translator(monkeypatch, lambda text: forms.get(text, "N1 файла"), tgt="ru")
    assert russian.translate(["{n, plural, one {# file} other {# files}}"]) == [
        "{n, plural, one {# файл} few {# файла} many {# файлов} other {# файла}}"
    ]


def test_a_wrapped_sentence_is_translated_whole_and_wrapped_again(monkeypatch):
    seen = []
    source = "This command copies all of the files that\nwere changed to your backup disk.\n"
    (result,) = translator(monkeypatch, lambda text: seen.append(text) or umlauts(text)).translate([source])
    assert (result, seen) == (umlauts(source), [source.replace("\n", " ").strip()])


def test_a_changed_number_is_masked_and_comes_back_in_the_target_s_style(monkeypatch):
    french = translator(monkeypatch, lambda text: text.replace("1,099", "1 019").replace("cases", "cas"), tgt="fr")
    (result,) = french.explain(["1,099 cases"])
    assert (result.translation, result.passes, result.unmet) == ("1\u202f099 cas", 2, ())


def test_a_price_that_the_model_writes_is_no_invented_placeholder(monkeypatch):
    english = translator(monkeypatch, lambda text: "It costs $5.", src="de", tgt="en")
    assert english.translate(["Es kostet 5 Dollar."]) == ["It costs $5."]


@pytest.mark.parametrize(("output", "kind"), [("Reste " + "de résidus " * 30, "loop"), ("Oui", "short")])
def test_an_output_that_loops_or_is_far_too_short_is_reported(monkeypatch, output, kind):
    source = "Supercalifragilistic residues accumulate underneath abandoned installations"
    (result,) = translator(monkeypatch, lambda text: output, tgt="fr").explain([source])
    assert kind in [fault.kind for fault in result.unmet]
    assert result.translation.count("résidus") <= 2


def test_a_list_of_many_terms_is_translated_in_parts(monkeypatch):
    terms = {f"item{letter * 2}": f"Ding{letter * 2}" for letter in "bcdefghijklmnpqrstvwxyz"}
    forgetful = translator(monkeypatch, lambda text: " ".join(text.split()[:13]))
    (result,) = forgetful.translate([", ".join(terms)], [terms])
    assert re.findall(r"\w+", result) == list(terms.values())


def test_a_model_that_lacks_the_language_is_refused(t5, tmp_path):
    model = shutil.copytree(t5, tmp_path / "t5")
    tasks = {"translation_en_to_de": {"prefix": "translate English to German: "}}
    write_json(model / "config.json", read_json(model / "config.json") | {"task_specific_params": tasks})
    with pytest.raises(InputError, match="English to German, and not English to Russian"):
        Translator(model, src="en", tgt="ru")


PARTS = ["%s", "%d", "{name}", "$HOME", "<br/>", "`ls -l`", "https://example.org/x", "&amp;", "\n"]
NUMBERS = ["417", "2,048", "3.75", "10.4.2"]
WORDS = ["open", "the", "folder", "now.", "Then", "<b>bold text</b>", "**very** good", "[a link](u)"]


def mangled(text, draw):
    words = umlauts(text).split()
    for _ in range(draw.randrange(3)):
        place = draw.randrange(len(words) + 1)
        junk = draw.choice([[], [], ["N1"], ["N7"], ["%s"], ["</b>"], ["99"], words[:1] * 9])
        words[place : place + draw.randrange(3)] = junk
    if draw.random() < 0.2:
        draw.shuffle(words)
    return " ".join(words)


@given(st.lists(st.sampled_from(PARTS + NUMBERS + WORDS), min_size=1, max_size=10), st.integers(0, 999))
def test_for_any_output_each_part_and_number_is_there_or_reported(pieces, seed):
    source, draw = " ".join(pieces), random.Random(seed)
    with pytest.MonkeyPatch.context() as patch:
        (result,) = translator(patch, lambda text: mangled(text, draw)).explain([source])
    kinds, text = {fault.kind for fault in result.unmet}, result.translation
    parts_kept = Counter(protected_parts(text)) == Counter(protected_parts(source))
    assert (parts_kept and text.count("\n") == source.count("\n")) or "placeholder" in kinds
    for number in set(NUMBERS) & set(pieces):
        assert re.search(re.sub(r"\D", ".", number), text) or "number" in kinds
