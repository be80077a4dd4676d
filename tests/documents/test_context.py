"""A string's key, context, note, limit and plural form reach the memory, the model and the audit."""

import json

import polib
import pytest

from catalogs import BILINGUAL, WITH_IDS, corpus_of, source_file, translated_file, translations
from endpoints import mock_endpoint
from samples import write
from scripted import install, translator
from termloom import Translator, check_corpus

OPEN = {"a1": "Open", "a2": "Open"}
APPROVED = {"a1": "Öffnen", "a2": "Offen"}
RUSSIAN = """msgid ""
msgstr "Language: ru\\nContent-Type: text/plain; charset=UTF-8\\n"

msgid "One file"
msgid_plural "%d files"
msgstr[0] "{}"
msgstr[1] "{}"
msgstr[2] "{}"
"""


@pytest.mark.parametrize("name", WITH_IDS)
def test_the_context_chooses_among_approved_translations(monkeypatch, tmp_path, name, caplog):
    old = tmp_path / "old"
    memory = corpus_of(source_file(old, name, OPEN), translated_file(old, name, OPEN, APPROVED))
    source, out = source_file(tmp_path, name, OPEN | {"a3": "Open"}), tmp_path / name
    report = translator(monkeypatch, pytest.fail, memory=memory).translate_files(source, out)
    assert translations(out).items() > APPROVED.items()
    assert [[fault.kind for fault in unit.result.unmet] for unit in report.translations] == [[], [], ["doubtful"]]
    assert (report.from_memory, report.needing_a_look, "no context decides" in caplog.text) == (3, 1, True)
    if name in BILINGUAL:
        assert check_corpus(out, src="en", tgt="de").skipped == {"fuzzy": 1}


def test_a_translation_for_another_context_is_a_draft(monkeypatch, tmp_path):
    memory = translated_file(tmp_path, "a.po", OPEN, {"a2": "Offen"})
    source = source_file(tmp_path, "a.po", {"button": "Open"})
    translator(monkeypatch, memory=memory).translate_files(source, tmp_path / "de.po")
    assert [(entry.msgstr, entry.fuzzy) for entry in polib.pofile(tmp_path / "de.po")] == [("Offen", True)]


def test_the_forms_of_a_plural_stay_forms_in_any_format(monkeypatch, tmp_path):
    forms = ["%d файл", "%d файла", "%d файлов"]
    engine = translator(monkeypatch, tgt="ru", memory=write(tmp_path / "old.po", RUSSIAN.format(*forms)))
    engine.translate_files(write(tmp_path / "a.po", RUSSIAN.format("", "", "")), tmp_path / "a.po")
    (entry,) = polib.pofile(tmp_path / "a.po")
    assert (list(entry.msgstr_plural.values()), entry.fuzzy) == (forms, False)
    source = write(tmp_path / "en.json", '{"n_one": "One file", "n_other": "%d files"}')
    engine.translate_files(source, tmp_path / "ru.json")
    assert list(json.loads((tmp_path / "ru.json").read_text()).values())[:3] == forms


@pytest.mark.parametrize(
    ("targets", "sentence", "expected"),
    [
        (["Korb 2 leeren", "Empty the basket 2"], "Empty the basket 2", ("Korb 2 leeren", False, [], [])),
        (["Empty the basket 2"], "Empty the basket 2", ("Empty the basket 2", False, ["doubtful"], [])),
        (["Korb 2 leeren"], "Empty the basket 3", ("Korb 3 leeren", True, [], [])),
        (["Korb 7 leeren"], "Empty the basket 2", ("Empty the bäsket 2", False, [], ["number"])),
        (["Korb %s 2 leeren"], "Empty the basket 2", ("Empty the bäsket 2", False, [], ["placeholder"])),
    ],
)
def test_a_hit_is_audited_and_says_what_it_is(monkeypatch, tmp_path, targets, sentence, expected):
    memory = write(tmp_path / "m.tsv", "en\tde\n" + "".join(f"Empty the basket 2\t{text}\n" for text in targets))
    (result,) = translator(monkeypatch, memory=memory).explain([sentence])
    kinds = ([fault.kind for fault in faults] for faults in (result.unmet, result.match_faults))
    assert (result.translation, result.adapted, *kinds) == expected


def limited(folder, name, target=""):
    """Write a file whose string `Turn on` has the note `A button` and the limit 12, and return it as a corpus."""
    note = "A button max-length:12" if name != "a.xml" else "A button [CHAR LIMIT=12]"
    if name == "a.arb":
        source = write(folder / "en.arb", json.dumps({"on": "Turn on", "@on": {"description": note}}))
        return [source, write(folder / "de.arb", json.dumps({"on": target}))]
    source, out = (
        source_file(folder, name, {"on": "Turn on"}),
        translated_file(folder, name, {"on": "Turn on"}, {"on": target}),
    )
    for path in (source, out):
        text = (
            path.read_text()
            .replace("# On", "#. On" if name == "a.po" else "# On")
            .replace("translatorcomment", "extracomment")
        )
        if name == "one.xlf":
            text, note = text.replace('id="on"', 'id="on" maxwidth="12" size-unit="char"'), "A button"
        write(path, text.replace("<resources>", "<resources>\n<!-- On on -->").replace("On on", note))
    return [source, out]


NOTED = [*(name for name in WITH_IDS if name != "a.json"), "a.arb"]


@pytest.mark.parametrize("name", NOTED)
def test_check_reports_a_text_over_its_limit(tmp_path, name):
    for target, expected in (
        ("Einschalten", []),
        ("Jetzt einschalten", ["it has 17 characters, and the limit is 12"]),
    ):
        files = limited(tmp_path, name, target)
        found = check_corpus(files[1:] if name in BILINGUAL else files, src="en", tgt="de").findings
        assert [finding.message for finding in found] == expected


def test_a_width_in_pixels_is_no_limit(tmp_path):
    out = limited(tmp_path, "one.xlf", "Jetzt einschalten")[1]
    assert not check_corpus(
        write(out, out.read_text().replace(' size-unit="char"', "")), src="en", tgt="de"
    ).findings


@pytest.mark.parametrize(
    ("candidates", "chosen", "flagged"),
    [(["Jetzt einschalten", "An"], 1, 0), (["Jetzt einschalten", "Gleich anschalten"], 0, 1)],
)
def test_the_first_candidate_that_fits_is_taken(monkeypatch, tmp_path, candidates, chosen, flagged):
    install(monkeypatch).translate = lambda requests: [candidates for _ in requests]
    source, out = limited(tmp_path, "one.xlf")
    report = Translator("scripted:").translate_files(source, out)
    assert (translations(out), report.needing_a_look) == ({"on": candidates[chosen]}, flagged)


@pytest.mark.parametrize("template", ["default", "hy-mt2"])
def test_a_language_model_is_shown_the_key_the_note_and_the_limit(monkeypatch, tmp_path, template):
    monkeypatch.setenv("TERMLOOM_CACHE", str(tmp_path / "cache"))
    source, out = limited(tmp_path, "one.xlf")
    with mock_endpoint(
        lambda request: "Einschalten" if "shorter" in request.prompt else "Jetzt einschalten"
    ) as server:
        engine = Translator(
            "llm:mock", url=server.url, src="en", tgt="de", template=template, llm={"aligner": None}
        )
        report = engine.translate_files(source, out)
    first, _ = (request.prompt for request in server.requests)
    assert ("A button" in first, "at most 12 characters" in first, 'key: "on"' in first or "Key: on" in first) == (
        True,
    ) * 3
    assert (translations(out), report.needing_a_look) == ({"on": "Einschalten"}, 0)
