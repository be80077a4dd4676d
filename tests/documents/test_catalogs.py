"""Filling in gettext's and Qt's catalogs. The results are read by msgfmt and by the Translate Toolkit."""

import shutil
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st
from translate.storage import po, ts2

from samples import write
from scripted import install
from termloom import InputError
from termloom_data.formats.documents.po_syntax import PoEntry, quoted_lines

HEADER = 'msgid ""\nmsgstr ""\n"Language: de\\n"\n"Content-Type: text/plain; charset=UTF-8\\n"\n\n'
DONE = '#no space\n#: a.c:1\nmsgid "Save"\nmsgstr ""\n"Sich"\n"ern"\n\n#~ msgid "Old"\n#~ msgstr ""\n'
TEMPLATE = r"""msgid ""
msgstr ""
"Language: \n"
"Content-Type: text/plain; charset=CHARSET\n"
"Plural-Forms: nplurals=INTEGER; plural=EXPRESSION;\n"

#. A note
#, c-format
msgctxt "error"
msgid "Cannot open \"%s\".\n\tTry again.\n"
msgstr ""

#, c-format
msgid "One card"
msgid_plural "%d cards"
msgstr[0] ""
msgstr[1] ""

msgid "translator-credits"
msgstr ""
"""
QT = """<?xml version="1.0" encoding="utf-8"?>
<!DOCTYPE TS>
<TS version="2.1">
<context>
  <name>Main</name>
  <message>
    <location filename="a.cpp" line="3"/>
    <source>&amp;Load %1</source>
    <translation type="unfinished"></translation>
  </message>
  <message numerus="yes">
    <source>%n cards</source>
    <translation type="unfinished"><numerusform/></translation>
  </message>
  <message><source>Gone</source><translation type="vanished"/></message>
  <message><source>Close</source><translation type="unfinished"/></message>
</context>
</TS>
"""


def test_a_template_with_no_language_field_gets_one(fill):
    assert '"Language: de\\n"' in fill("a.pot", TEMPLATE.replace('"Language: \\n"\n', ""))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_only_the_empty_entries_change_and_each_is_marked(fill, encoding):
    text = f'{HEADER}#: b.c:2\nmsgid "Load"\nmsgstr ""\n\nmsgid "Close"\nmsgstr ""\n\n{DONE}'
    expected = (
        f'{HEADER}#: b.c:2\n#, fuzzy\nmsgid "Load"\nmsgstr "Löäd"\n\n'
        f'# Termloom: exact match from the memory\nmsgid "Close"\nmsgstr "Zu"\n\n{DONE}'
    )
    filled = fill("de.po", text.replace("\n", "\r\n"), memory=[("Close", "Zu")], encoding=encoding)
    assert filled == expected.replace("\n", "\r\n")
    assert str(fill.report) == "1 from the memory, 1 from the model, 1 left alone, 0 needing a look."


def test_a_catalog_with_nothing_to_do_comes_back_the_same_unless_asked(fill):
    assert fill("de.po", HEADER + DONE) == HEADER + DONE
    assert '#, fuzzy\nmsgid "Save"\nmsgstr "Säve"\n' in fill("de.po", HEADER + DONE, retranslate=True)


@pytest.mark.parametrize(
    ("language", "forms"), [("de", ["One cärd", "%d cärds"]), ("ru", ["%d cärds"] * 3), ("ja", ["%d cärds"])]
)
def test_a_template_becomes_a_catalog_with_the_target_s_plural_forms(fill, language, forms):
    fill("app.pot", TEMPLATE, tgt=language)
    catalog = po.pofile.parsefile(str(fill.out))
    _, message, plural, credits = catalog.units
    assert (catalog.gettargetlanguage(), message.isfuzzy(), credits.target) == (language, True, "")
    assert message.target.replace(" ", "") == 'Cännötöpen"%s".\n\tTryägäin.\n'
    assert [form.replace(" ", "") for form in plural.target.strings] == [form.replace(" ", "") for form in forms]
    if not shutil.which("msgfmt"):
        pytest.skip("gettext is not installed")
    checked = subprocess.run(["msgfmt", "-c", "--use-fuzzy", "-o", "/dev/null", fill.out], capture_output=True)
    assert checked.returncode == 0, checked.stderr


@given(st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0")))
def test_any_text_is_read_back_as_it_was_written(text):
    lines = f'msgid "a"\n{quoted_lines("msgstr", text)}'.split("\n")
    assert list(PoEntry.parse(lines, "utf-8").translations) == [text]


def test_a_qt_catalog_is_filled_in(fill):
    text = fill("app.ts", QT, tgt="pl", memory=[("Close", "Zamknij")])
    load, plural, _, close = ts2.tsfile.parsefile(str(fill.out)).units
    assert [(str(unit.target), unit.isfuzzy()) for unit in (load, close)] == [
        ("&Löäd %1", True),
        ("Zamknij", False),
    ]
    assert plural.target.strings == ["%n cärds"] * 3
    assert '<TS version="2.1" language="pl">' in text
    assert '<message><source>Gone</source><translation type="vanished"/></message>' in text


def test_a_damaged_file_in_a_folder_is_named_and_nothing_is_written(monkeypatch, cli, tmp_path):
    install(monkeypatch)
    write(tmp_path / "in/a.pot", TEMPLATE)
    broken = write(tmp_path / "in/sub/b.po", HEADER + 'msgid "Load\nmsgstr ""\n')
    arguments = "translate", "scripted:", "--in", tmp_path / "in", "--out", tmp_path / "out"
    done = cli(*arguments)
    assert (done.returncode, (tmp_path / "out").exists()) == (2, False)
    assert f"{broken}, line 6" in done.stderr
    write(broken, HEADER + DONE)
    assert cli(*arguments).stdout.endswith(
        "0 from the memory, 2 from the model, 2 left alone, 0 needing a look.\n"
    )
    assert sorted(path.name for path in (tmp_path / "out").rglob("*.*")) == ["a.po", "b.po"]


def test_a_catalog_for_another_language_is_refused(fill):
    with pytest.raises(InputError, match=r"de\.po"):
        fill("de.po", HEADER + 'msgid "Load"\nmsgstr ""\n', tgt="fr")
