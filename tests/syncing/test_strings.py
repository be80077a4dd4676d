"""What `sync` does with each kind of change, in the formats with ids."""

import json
import shutil
import subprocess
from pathlib import Path

import polib
import pytest
import yaml

from catalogs import source_file, translated_file, translations
from repository import Repository, changes
from scripted import install, umlauts
from termloom import InputError, fix_corpus, read_pairs, sync_project
from termloom.syncing import writing
from termloom.syncing.drafting import RepositoryMemory
from termloom.translating import merging
from termloom_data.errors import TermloomError
from termloom_data.formats.segment import Details
from termloom_data.memory.choosing import Entry
from termloom_data.memory.index import write_memory

ANDROID = '<resources>\n<string name="OLD">{}</string>\n</resources>'
EN = {"vpn": "Turn VPN on", "save": "Save the page", "quit": "Close now"}
DE = {"vpn": "VPN einschalten", "save": "Seite speichern", "quit": "Jetzt schließen"}


@pytest.fixture
def app(repo):
    """A JSON file that people have translated, and that the lock knows."""
    repo.write("en/a.json", EN)
    repo.write("de/a.json", DE)
    assert (repo.sync().unrecorded, repo.read("de/a.json")) == (3, DE)
    return repo


def test_a_draft_that_fix_has_repaired_is_still_the_machines(app, tmp_path):
    app.write("en/a.json", EN | {"new": "Add the tab"})
    app.sync()
    (terms := tmp_path / "terms.tsv").write_text(
        "source\ttarget\tstatus\ntab\tReiter\tapproved\ntab\ttäb\tforbidden\n"
    )
    fix_corpus(
        [tmp_path / "en/a.json", tmp_path / "de/a.json"],
        terms,
        tmp_path / "de/a.json",
        src="en",
        tgt="de",
        min_confidence=0,
    )
    assert "Reiter" in app.read("de/a.json")["new"]
    assert changes(app.sync()) == {"unreviewed": 1}


def test_each_kind_of_change_in_one_run(app, backend):
    app.write("en/a.json", {"vpn": "Turn VPN off", "store": "Save the page", "new": "Add a tab"})
    before = app.contents(hidden=True)
    planned = app.sync(dry_run=True)
    assert (app.contents(hidden=True), backend.texts, planned.is_in_step) == (before, [], False)
    result = app.settle()
    assert app.read("de/a.json") == {"vpn": "Türn VPN öff", "store": "Seite speichern", "new": "Add ä täb"}
    assert changes(result) == {"new": 1, "changed": 1, "moved": 1, "removed": 1, "unreviewed": 2}
    assert [s.change for s in planned.strings] == [s.change for s in result.strings]
    assert app.kept() == {"VPN einschalten", "Jetzt schließen"}
    app.write("en/a.json", EN)
    assert (changes(app.sync()).get("unreviewed"), app.read("de/a.json"), app.kept()) == (None, DE, set())


def test_the_old_translation_is_the_match_of_a_reworded_string(app, backend, monkeypatch):
    requests, answer, backend.reads_matches = [], backend.translate, 1
    monkeypatch.setattr(backend, "translate", lambda asked: requests.extend(asked) or answer(asked))
    app.write("en/a.json", EN | {"vpn": "Save the page later"})
    app.sync()
    assert "VPN einschalten" in repr(requests[0])


@pytest.mark.parametrize("emptied", ["", "{}"])
def test_an_emptied_file_is_refused_until_it_is_restored_or_refilled(app, emptied):
    app.write("en/a.json", EN | {"new": "Add a tab"})
    app.sync()
    whole, lock = app.read("de/a.json"), app.read("termloom.lock")
    path = app.write("de/a.json", emptied)
    (error,) = sync_project(app.project, model="scripted:").errors
    assert "a.json: it lacks 3 of the 3 translations" in error
    assert (path.read_text(), app.read("termloom.lock")) == (emptied, lock)
    app.write("de/a.json", whole)
    assert changes(app.sync()) == {"unreviewed": 1}
    app.write("de/a.json", emptied)
    assert changes(app.sync(accept_loss=True)) == {"new": 4, "unreviewed": 4}


@pytest.mark.parametrize(
    ("side", "left", "refusal"),
    [("de", 31, None), ("de", 30, "lacks 10 of the 40"), ("en", 20, None), ("en", 19, "lost 21 of the 40")],
)
def test_a_file_that_is_cut_short_is_refused(repo, side, left, refusal):
    files = {code: [(f"k{n}", f"{code} {'x' * n}") for n in range(1, 41)] for code in ("en", "de")}
    for code, entries in files.items():
        repo.write(f"{code}/a.json", dict(entries))
    repo.sync()
    repo.write(f"{side}/a.json", dict(files[side][:left]))
    before, errors = repo.contents(), sync_project(repo.project, model="scripted:").errors
    assert [f"{side}/a.json" in error and refusal in error for error in errors] == [True] * bool(refusal)
    assert (repo.contents() == before) == bool(refusal)


def test_strings_that_all_move_to_another_file_are_no_loss(app):
    app.write("en/a.json", {})
    app.write("en/b.json", EN)
    assert (changes(app.sync()), app.read("de/b.json")) == ({"moved": 3}, DE)


def test_the_repository_overrules_the_build_s_memory_only_under_the_same_key(tmp_path):
    write_memory(tmp_path / "built", [Entry("Back", "Retour", "button"), Entry("Back", "à la fin", "queue")])
    write_memory(tmp_path / "recent", [Entry("Back", "en fin de liste", "queue")], with_keys=True)
    memory = RepositoryMemory(tmp_path / "built", tmp_path / "recent", "fr", {})
    hits = [memory.reuse("Back", Details(key=key)) for key in ("button", "queue", "new")]
    assert [(hit.translation, bool(hit.doubt)) for hit in hits] == [
        ("Retour", False),
        ("en fin de liste", False),
        ("en fin de liste", True),
    ]


def test_renaming_every_key_is_no_loss(app):
    app.write("en/a.json", {f"menu_{key}": text for key, text in EN.items()})
    assert changes(app.sync()) == {"moved": 3}


def test_a_second_run_changes_no_byte_and_asks_no_model(app):
    app.write("en/a.json", EN | {"new": "Add a tab"})
    app.sync()
    before = app.contents(hidden=True)
    assert (app.sync().is_in_step, app.contents(hidden=True)) == (True, before)
    app.forget()
    assert changes(app.sync(model="no-such-model")) == {"unreviewed": 1}


def test_an_edit_beside_a_rewording_stays_and_is_stale_until_it_is_approved(app):
    app.write("en/a.json", EN | {"vpn": "Turn VPN off"})
    app.write("de/a.json", edited := DE | {"vpn": "Das VPN einschalten"})
    assert (changes(app.settle()), app.sync(dry_run=True).is_in_step) == ({"stale": 1}, False)
    app.sync(approve=["vpn"])
    assert (app.read("de/a.json"), app.sync(dry_run=True).is_in_step) == (edited, True)


def test_a_corpus_leaves_out_the_machine_s_text_and_what_is_stale(app):
    def pairs():
        return dict(read_pairs([app.folder / "en/a.json", app.folder / "de/a.json"], src="en", tgt="de"))

    app.write("en/a.json", more := EN | {"a": "Add a tab", "b": "Go back", "c": "Go on"})
    app.sync()
    app.write("en/a.json", more | {"vpn": "Turn VPN off"})
    app.edit("de/a.json", "Gö bäck", "Zurück")
    theirs = {"Save the page": "Seite speichern", "Close now": "Jetzt schließen", "Go back": "Zurück"}
    assert pairs() == theirs
    app.sync(approve=["de/a.json:c"])
    assert pairs() == theirs | {"Go on": "Gö ön"}


def test_a_draft_with_a_finding_is_written_only_on_request(app, monkeypatch):
    install(monkeypatch, lambda text: "Drei Tabs")
    app.write("en/a.json", EN | {"vpn": "Open 12 tabs"})
    (draft,) = app.settle().drafts
    assert ("vpn" in app.read("de/a.json"), draft.state, "12" in draft.doubted) == (False, "untranslated", True)
    app.sync(write_flagged=True)
    assert app.read("de/a.json")["vpn"].startswith("Drei Tabs")


def test_with_no_model_all_but_the_drafts_is_done(app):
    app.write(
        "en/a.json",
        {"vpn": "Turn VPN off", "store": "Save the page", "again": "Close now", **{"quit": "Close now"}},
    )
    app.settle(model=None)
    assert app.read("de/a.json") == {"store": DE["save"], "again": DE["quit"], "quit": DE["quit"]}
    assert (app.sync(dry_run=True).is_in_step, changes(app.sync())) == (True, {"new": 1, "unreviewed": 1})


def test_a_change_of_the_glossary_redoes_the_machine_s_strings_and_lists_people_s(app, backend, monkeypatch):
    def unavailable(*arguments):
        raise TermloomError("No aligner.")

    monkeypatch.setattr("termloom_data.repair.segments.repair_segments", unavailable)
    app.write("en/a.json", EN | {"a": "Print the page", "b": "Go on"})
    app.sync()
    for name in ("en/a.json", "de/a.json"):  # A key may be renamed in all files meanwhile.
        app.edit(name, '"a":', '"print":')
        app.edit(name, '"save":', '"store":')
    app.write("terms.tsv", "en\tde\npage\tBlatt\n")
    app.set(terms={"glossary": "terms.tsv"})
    backend.texts.clear()
    result = app.settle()
    assert ("Blatt" in app.read("de/a.json")["print"], app.read("de/a.json")["store"]) == (True, DE["save"])
    assert ("Go on" in backend.texts, changes(result)["redone"]) == (False, 1)
    assert [(s.key, "Blatt" in s.notes[0]) for s in app.sync().against_glossary] == [("store", True)]


def test_files_that_are_renamed_or_removed(app):
    app.write("en/b.json", {"go": "Go on"})
    app.sync()
    (app.folder / "en/a.json").unlink()
    app.write("en/menu/c.json", {"vpn": EN["vpn"]})
    app.settle()
    assert (app.read("de/menu/c.json"), (app.folder / "de/a.json").exists()) == ({"vpn": DE["vpn"]}, False)
    assert app.kept() == {DE["save"], DE["quit"]}


def test_a_key_that_the_source_never_had_stays(app):
    app.write("de/a.json", own := DE | {"imprint": "Impressum"})
    app.settle()
    assert app.read("de/a.json") == own


@pytest.mark.parametrize("name", ["a.json", "a.yml"])
def test_a_key_may_become_a_group_and_a_key_again(repo, name):
    def put(folder, value):
        repo.write(f"{folder}/{name}", (json.dumps if name == "a.json" else yaml.safe_dump)(value))

    put("en", {"save": "Save"})
    put("de", {"save": "Sichern"})
    repo.sync()
    for source, expected in (
        ({"title": "Save", "go": "Go"}, {"title": "Sichern", "go": "Gö"}),
        ("Save", "Sichern"),
    ):
        put("en", {"save": source})
        repo.settle()
        assert yaml.safe_load((repo.folder / "de" / name).read_text()) == {"save": expected}


def test_a_message_of_fluent_is_whole_or_left_out(repo):
    repo.write("en/a.ftl", "a = Go on\n    .title = Next\nb = Stop\nc = Save\n    .title = Store\n")
    repo.write("de/a.ftl", "a = Weiter\n    .title = Vor\nb = Halt\nc = Sichern\n    .title = Ablegen\n")
    repo.sync()
    repo.write("en/a.ftl", "a = Go back\n    .title = Next\nb = Wait\nc =\n    .title = Store\n")
    repo.settle(model=None)
    assert repo.read("de/a.ftl") == "a = Go back\n    .title = Vor\nc =\n    .title = Ablegen\n"


def test_a_list_keeps_its_items_in_step(repo):
    repo.write("en/a.json", {"days": ["Sunday", "Monday", "Friday"]})
    repo.write("de/a.json", {"days": ["Sonntag", "Montag", "Freitag"]})
    repo.sync()
    repo.write("en/a.json", {"days": ["Monday", "Tuesday", "Friday", "Sunday"]})
    assert changes(repo.settle(model=None))["untranslated"] == 1
    assert repo.read("de/a.json") == {"days": ["Montag", "Tuesday", "Freitag", "Sonntag"]}
    repo.write("en/a.json", {"days": ["Tuesday", "Sunday"]})
    repo.settle()
    assert repo.read("de/a.json") == {"days": ["Tüesdäy", "Sonntag"]}


@pytest.mark.parametrize(
    ("name", "source", "theirs"),
    [
        (
            "a.json",
            '{ "OLD_one": "A card", "OLD_other": "Cards" }',
            '{ "OLD_one": "Karte", "OLD_other": "Karten" }',
        ),
        (
            "a.yml",
            "en:\n  OLD:\n    one: A card\n    other: Cards\n",
            "de:\n  OLD:\n    one: Eine\n    other: Viele\n",
        ),
        ("a.xml", ANDROID.format("Go on"), ANDROID.format("<b>Weiter</b>")),
        ("a.ftl", "OLD = Go on\n    .title = Next\n", "OLD = Weiter { -brand }\n    .title = Vor\n"),
    ],
)
def test_a_renamed_key_keeps_its_forms_and_the_translator_s_markup(repo, name, source, theirs):
    repo.write(f"en/{name}", source)
    repo.write(f"de/{name}", theirs)
    repo.sync()
    repo.edit(f"en/{name}", "OLD", "NEW")
    repo.settle()
    assert (repo.folder / "de" / name).read_text().split() == theirs.replace("OLD", "NEW").split()


def test_a_catalog_shows_the_old_source_and_keeps_the_old_entry(repo):
    source_file(repo.folder, "a.po", EN)
    out = translated_file(repo.folder, "a.po", EN, DE)
    repo.sync()
    source_file(repo.folder, "a.po", {"vpn": "Turn VPN off", "store": EN["save"]})
    repo.settle()
    live = {entry.msgctxt: entry for entry in polib.pofile(out) if not entry.obsolete}
    assert (live["vpn"].fuzzy, live["vpn"].previous_msgid) == (True, "Turn VPN on")
    assert (live["store"].fuzzy, live["store"].msgstr, "On save" in live["store"].tcomment) == (
        False,
        DE["save"],
        True,
    )
    assert {entry.msgstr for entry in polib.pofile(out).obsolete_entries()} == {DE["vpn"], DE["quit"]}
    if shutil.which("msgfmt"):
        subprocess.run(["msgfmt", "-o", "/dev/null", out], check=True)


def test_a_renamed_unit_keeps_its_state_and_a_source_may_name_its_own_language(repo):
    def write_source(sources):
        translated_file(repo.folder / "own", "one.xlf", sources, sources)
        repo.write(
            "en/one.xlf", repo.read("own/de/one.xlf").replace('target-language="de"', 'target-language="en-US"')
        )

    write_source(EN)
    out = translated_file(repo.folder, "one.xlf", EN, DE)
    repo.sync()
    write_source({"store": EN["save"], "go": "Go on"})
    repo.settle()
    assert translations(out) == {"store": DE["save"], "go": "Gö ön"}
    assert ('<target state="final">Seite' in out.read_text(), "en-US" in out.read_text()) == (True, False)


def test_a_translation_that_a_tool_has_left_beside_the_new_source_is_done_again(repo):
    source_file(repo.folder, "one.xlf", EN)
    out = translated_file(repo.folder, "one.xlf", EN, DE)
    repo.sync()
    for name in ("en/one.xlf", "de/one.xlf"):
        repo.edit(name, "VPN on", "VPN off")
    repo.settle()
    assert (translations(out)["vpn"], repo.kept()) == ("Türn VPN öff", {DE["vpn"]})


def test_a_string_catalog_is_its_own_target(repo):
    path = translated_file(repo.folder, "a.xcstrings", EN, DE)
    repo.set(sync=[{"source": "de/a.xcstrings", "target": "de/a.xcstrings"}])
    repo.sync()
    repo.edit("de/a.xcstrings", "VPN on", "VPN off")
    repo.settle()
    assert translations(path) == DE | {"vpn": "Türn VPN öff"}


def test_a_language_that_fails_holds_back_no_other(tmp_path, backend):
    repo = Repository(tmp_path, ("fr", "de"))
    for name, content in (("en/a.json", EN), ("fr/a.json", "{ Halb")):
        repo.write(name, content)
    (error,) = sync_project(repo.project, model="scripted:").errors
    assert (error.startswith("fr: "), repo.read("de/a.json")["quit"]) == (True, "Clöse nöw")


def test_a_stopped_run_keeps_its_work_and_knows_it_for_the_machine_s(repo, monkeypatch):
    def answer(text):
        if text == "Load card 39":
            raise KeyboardInterrupt
        return umlauts(text)

    repo.write("en/a.json", {f"k{number}": f"Load card {number}" for number in range(40)})
    install(monkeypatch, answer)
    with pytest.raises(KeyboardInterrupt):
        repo.sync()
    backend = install(monkeypatch)
    assert (changes(repo.settle()), len(backend.texts)) == ({"new": 8, "unreviewed": 40}, 8)


@pytest.mark.parametrize("is_written", [False, True])
@pytest.mark.parametrize(("name", "text"), [("a.json", '{{"vpn": "{}"}}'), ("a.md", "{}\n")])
def test_a_run_may_be_killed_on_either_side_of_a_write(repo, monkeypatch, name, text, is_written):
    def killed(path, data):
        if is_written:
            path.write_bytes(data)
        left.update(repo.contents())
        raise KeyboardInterrupt

    repo.write(f"en/{name}", text.format("Turn VPN on"))
    out, left = repo.write(f"de/{name}", text.format("VPN einschalten")), {}
    repo.sync()
    repo.edit(f"en/{name}", "on", "off")
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(merging if name == "a.json" else writing, "write_bytes", killed)
        repo.sync()
    for path, data in left.items():
        path.write_bytes(data)
    assert (changes(repo.settle())["unreviewed"], repo.kept()) == (1, {"VPN einschalten"})
    assert out.read_text() == text.format("Türn VPN öff")


def test_an_edit_during_the_run_is_kept(app, monkeypatch):
    install(monkeypatch, lambda text: app.write("de/a.json", DE | {"vpn": "Von Hand"}) and umlauts(text))
    app.write("en/a.json", EN | {"vpn": "Turn VPN off"})
    assert (changes(app.sync())["stale"], app.read("de/a.json")["vpn"]) == (1, "Von Hand")


def test_git_merges_two_branches_locks_and_a_conflict_is_explained(app):
    base, sides = app.contents(), []
    for key in ("quit", "save"):
        for path, data in base.items():
            path.write_bytes(data)
        app.write("de/a.json", DE | {key: "Neu"})
        app.sync()
        sides.append(app.write(f".{key}", app.read("termloom.lock")))
    old = app.write(".base", base[app.folder / "termloom.lock"].decode())
    subprocess.run(["git", "merge-file", sides[0], old, sides[1]], check=True)
    app.write("de/a.json", DE | {"quit": "Neu", "save": "Neu"})
    app.write("termloom.lock", merged := sides[0].read_text())
    app.sync()
    assert (app.read("termloom.lock"), json.loads(merged.partition("\n")[0])["format"]) == (merged, 1)
    app.write("termloom.lock", f"{merged}<<<<<<< HEAD\n")
    with pytest.raises(InputError, match=r"termloom.lock, line 8: it has git's conflict markers"):
        app.sync()


def test_a_lock_of_format_1_opens_whole(tmp_path, backend):
    repo = Repository(shutil.copytree(Path(__file__).parents[1] / "stored" / "sync", tmp_path / "app"))
    repo.set(terms={"glossary": "terms.tsv"})
    before, result = repo.contents(), repo.sync(model=None)
    assert (changes(result), repo.contents()) == ({"stale": 1, "unreviewed": 2, "untranslated": 1}, before)
    repo.write("en/a.json", repo.read("en/a.json") | {"back": "Close now"})
    repo.sync(model=None)
    assert repo.read("de/a.json")["back"] == "Jetzt schließen"
