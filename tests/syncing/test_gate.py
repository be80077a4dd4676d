"""`check` on a repository, and `init` on one."""

import json

import pytest
import yaml

from catalogs import source_file, translated_file
from repository import Repository
from samples import write
from termloom import InputError, check_corpus, init_project, sync_project
from termloom_flows.config.project_file import load_project

EN = {"vpn": "Turn VPN on", "save": "Save %d pages", "quit": "Close now"}


def found(repo, **options):
    audit = check_corpus((), project=repo.project, **options)
    return sorted((finding.file.removeprefix(f"{repo.folder}/"), finding.kind) for finding in audit.findings)


@pytest.fixture
def app(tmp_path, backend):
    """Three languages, none of them the first, and no build."""
    repo = Repository(tmp_path)
    repo.set(languages={"source": "en"}, targets=["de", "fr", "en-GB"])
    repo.write("en/a.json", EN)
    repo.write("de/a.json", {"vpn": "VPN einschalten", "save": "Seiten speichern"})
    repo.write("fr/a.json", {"vpn": "Activer le VPN", "save": "Enregistrer %d pages", "quit": "Fermer"})
    repo.write("en_GB/a.json", EN | {"save": "Save pages"})
    repo.sync(model=None)
    return repo


def test_every_language_is_checked_with_one_report_and_one_file_of_waivers(app):
    assert found(app) == [("de/a.json", "placeholder"), ("en_GB/a.json", "placeholder")]
    for name in ("out.html", "out.xml", "out.json"):
        check_corpus((), out=app.folder / name, project=app.project, complete=True)
        assert "en_GB" in (app.folder / name).read_text()
    waivers = app.folder / "waivers.jsonl"
    assert found(app, waive=waivers, write_waivers=True, complete=True) == []
    app.edit("fr/a.json", ',\n  "quit": "Fermer"', "")
    assert found(app, waive=waivers, complete=True) == [("fr/a.json", "untranslated")]
    app.set(languages={"source": "en", "target": "fr"}, targets=["de"])
    assert (found(app), found(app, tgt="fr,de")) == ([], [("de/a.json", "placeholder")])


def test_a_review_that_has_been_emptied_fails_the_gate(repo):
    repo.write("review.tsv", "source\ttarget\tstatus\npage\tSeite\tapproved\n")
    repo.set(terms={"review": "review.tsv"})
    repo.write("en/a.json", {"save": "Save the page"})
    repo.write("de/a.json", {"save": "Blatt speichern"})
    repo.sync()
    assert len(found(repo)) == 1
    repo.write("review.tsv", "")
    with pytest.raises(InputError, match="have lost all their terms"):
        found(repo)


def test_a_complete_release_has_nothing_untranslated_unreviewed_or_stale(app):
    app.sync(tgt="de")
    app.write("en/a.json", EN | {"vpn": "Turn VPN off"})
    source_file(app.folder, "a.po", {"go": "Go on"})
    expected = [("de/a.json", "stale"), ("de/a.json", "unreviewed"), ("de/a.po", "untranslated")]
    assert found(app, tgt="de", complete=True, ignore=["placeholder"]) == expected
    files = [app.folder / "en/a.json", app.folder / "de/a.json"]
    assert check_corpus(files, src="en", tgt="de", complete=True).counts == {
        "placeholder": 1,
        "stale": 1,
        "unreviewed": 1,
    }


def test_a_language_that_can_t_be_read_fails_the_gate_and_the_others_are_checked(app):
    app.write("fr/a.json", "{ Halb")
    assert found(app, waive=app.folder / "w.jsonl", write_waivers=True) == [("termloom.yaml", "unreadable")]


def test_one_source_in_one_context_has_one_translation(repo):
    repo.write("en/a.properties", "a=Open\nb=Open\n# An adjective\nc=Open\nmenu.d=Open\n")
    repo.write("de/a.properties", "a=Aufmachen\nb=Aufschlagen\nc=Offen\nmenu.d=Laden\n")
    assert [(finding.kind, finding.line) for finding in check_corpus((), project=repo.project).findings] == [
        ("inconsistent", 2)
    ]


@pytest.mark.parametrize("name", ["a.json", "one.xlf", "a.ts", "a.yml"])
def test_a_folder_is_checked_whatever_another_language_s_file_has(tmp_path, name, caplog):
    source_file(tmp_path, name, EN)
    translated_file(tmp_path, name, EN, {"save": "Speichern"})
    write(tmp_path / "fr" / name, '<?xml version="1.0"?>\n<TS language="fr"><a: {')
    assert check_corpus(tmp_path, src="en", tgt="de").counts == {"placeholder": 1}
    assert len(caplog.records) == 1


@pytest.mark.parametrize("name", ["a.json", "one.xlf", "a.po"])
def test_a_variant_of_the_source_s_language_is_a_language(tmp_path, name):
    source_file(tmp_path, name, {"a": "Pick %d colors"})
    text = translated_file(tmp_path / ".made", name, {"a": "Pick %d colors"}, {"a": "Pick a colour"}).read_text()
    for code, word in (("en-GB", "colour"), ("en-CA", "hue")):
        write(
            tmp_path / code / name,
            text.replace('"de"', f'"{code}"').replace(": de", f": {code}").replace("colour", word),
        )
    audit = check_corpus(tmp_path, src="en", tgt="en-GB")
    assert [(finding.source, finding.target) for finding in audit.findings] == [
        ("Pick %d colors", "Pick a colour")
    ]


ANDROID = '<resources><string name="a">{}</string></resources>'
PO = 'msgid "Go on"\nmsgstr "{}"\n'


@pytest.mark.parametrize(
    ("source", "target", "text", "spelled", "proposed"),
    [
        ("l10n/en/ui/a.json", "l10n/{lang}/ui/a.json", '{{"a": "{}"}}', "pt_BR", ("l10n/en", "l10n/{lang}")),
        ("en/a.json", "{lang}/a.json", '{{"a": "{}"}}', "pt_BR", ("en", "{lang}")),
        ("l10n/templates/a.ftl", "l10n/{lang}/a.ftl", "a = {}\n", "pt-BR", ("l10n/templates", "l10n/{lang}")),
        ("i18n/app_en.arb", "i18n/app_{lang}.arb", '{{"a": "{}"}}', "pt_BR", None),
        ("res/values/strings.xml", "res/values-{lang}/strings.xml", ANDROID, "pt-rBR", None),
        ("ui/messages.properties", "ui/messages_{lang}.properties", "a={}\n", "pt_BR", None),
        ("po/app.pot", "po/{lang}.po", PO, "pt_BR", None),
    ],
)
def test_init_finds_a_repository_s_files_and_languages(tmp_path, source, target, text, spelled, proposed):
    write(tmp_path / source, text.format("" if text is PO else "Go on"))
    for code, translation in (("de", "Weiter"), (spelled, "Continuar")):
        write(tmp_path / target.format(lang=code), text.format(translation))
    write(tmp_path / "package.json", json.dumps({"name": "app"}))
    values = yaml.safe_load((path := init_project(tmp_path, preset="cpu")).read_text())
    assert [(files["source"], files["target"]) for files in values["sync"]] == [proposed or (source, target)]
    assert load_project(path, "pt-BR").sources[0].files[-1] == tmp_path / target.format(lang=spelled)
    report = sync_project(path)
    assert [(language.code, language.unrecorded, language.files) for language in report.languages] == [
        ("de", 1, {}),
        ("pt-BR", 1, {}),
    ]


def test_each_language_gets_its_own_termbase_and_a_path_may_lead_out_of_a_new_folder(app):
    app.write("terms/fr.tsv", "page\tfeuille\n")
    app.write("terms/german.tsv", "en\tde\npage\tBlatt\n")
    app.write("tests.txt", "Some sentence\n")
    (app.folder / "termloom.yaml").unlink()
    options = {"glossary": app.folder / "terms", "settings": {"filter.exclude": ["../tests.txt"]}, "preset": "cpu"}
    path = init_project(app.folder / "new", app.folder, **options)
    termbases = [load_project(path, code).terms.glossary for code in ("de", "fr", "en-GB")]
    assert termbases == [app.folder / "terms/german.tsv", app.folder / "terms/fr.tsv", None]
    app.write("terms/more.fr.tsv", "tab\tonglet\n")
    with pytest.raises(InputError, match="are for fr"):
        init_project(app.folder / "other", app.folder, **options)


def test_going_without_taggers_is_said_in_each_report_of_sync(app, monkeypatch):
    monkeypatch.setenv("TERMLOOM_WITHOUT", "taggers")
    report = sync_project(app.project, model="scripted:")
    texts = [str(report), *(page.read_text() for page in report.pages)]
    assert ["Made without taggers" in text for text in texts] == [True] * 3
