"""Corpora and termbases as localisation tools write them."""

import pytest
from lxml import etree

from samples import pairs, read, senses, tmx, write
from termloom import InputError, filter_corpus
from termloom_data.formats.corpora.discovery import find_corpus
from termloom_data.text.languages import Languages

ANDROID = '<?xml version="1.0"?>\n<resources>{}</resources>'
PAIRS = [("Don't load", "Nicht laden"), ("Open", "Öffnen")]


@pytest.mark.parametrize(
    ("names", "source", "target"),
    [
        (
            ["en.json", "de.json"],
            '{"a": {"x": "Don\'t load"}, "b": "Open", "c": "New"}',
            '{"b": "Öffnen", "a": {"x": "Nicht laden"}}',
        ),
        (
            ["m.properties", "m_de.properties"],
            "a=Don't load\nb=Open\nc=New",
            "b \\u00d6ffnen\n# c\na: Nicht laden",
        ),
        (
            ["en.lproj/a.strings", "de.lproj/a.strings"],
            '"a" = "Don\'t load"; b = "Open"; c = "New";',
            'b = "Öffnen"; // A comment\n"a" = "Nicht laden";',
        ),
        (
            ["values/strings.xml", "values-de/strings.xml"],
            ANDROID.format(
                '<string name="a">Don\\\'t load</string><string name="b">Open</string>'
                '<string name="c">New</string>'
            ),
            ANDROID.format('<string name="b">Öffnen</string><string name="a">Nicht laden</string>'),
        ),
    ],
)
def test_keyed_files_are_paired_by_key_when_named_and_in_a_folder(tmp_path, names, source, target):
    files = [write(tmp_path / name, text) for name, text in zip(names, (source, target), strict=True)]
    found = find_corpus([tmp_path], Languages.of("en", "de"))
    assert read(*files) == read(*found) == [*((*pair, None) for pair in PAIRS), ("New", "", "untranslated")]


@pytest.mark.parametrize("ending", ["sdltm", "tmw"])
def test_a_format_that_isn_t_read_is_refused_by_name(tmp_path, ending):
    with pytest.raises(InputError, match=rf"doesn't read \.{ending} files.*(?i:export)"):
        read(*(write(tmp_path / f"{code}.{ending}", "a: b\n") for code in ("en", "de")))


def test_a_table_of_keys_is_no_corpus(tmp_path):
    with pytest.raises(InputError, match=r"(?i)key"):
        read(write(tmp_path / "de.csv", "Key,Value\nfile.load,Laden\nfile.open,Öffnen\n"))


def test_wordfast_s_memory(tmp_path):
    head = "%20260301~090000\t%User ID\t%TU=2\t%EN-GB\t%Wordfast TM\t%DE-01\t%---1\n"
    rows = [("20260301~090100", "Open", "&'D6;ffnen"), ("x0260301~090200", "Old", "Alt")]
    text = head + "".join(f"{date}\tAB\t0\tEN-GB\t{a}\tDE-01\t{b}\n" for date, a, b in rows)
    assert read(write(tmp_path / "tm.txt", text.encode("utf-16"))) == [
        ("Open", "Öffnen", None),
        ("Old", "Alt", "obsolete"),
    ]


def test_qt_s_catalog_and_drafts_on_request(tmp_path):
    path = write(
        tmp_path / "a.ts",
        '<TS language="de"><context><message><source>Open</source><translation>Öffnen</translation></message>'
        '<message><source>New</source><translation type="unfinished">Neu</translation></message></context></TS>',
    )
    assert (pairs(path), pairs(path, drafts=True)) == ([("Open", "Öffnen")], [("Open", "Öffnen"), ("New", "Neu")])


@pytest.mark.parametrize(
    ("unit", "target", "reason"),
    [
        ("", 'state="translated" state-qualifier="mt-suggestion"', "fuzzy"),
        ("", 'state-qualifier="leveraged-mt"', "fuzzy"),
        ("", 'state="final" state-qualifier="rejected-grammar"', "fuzzy"),
        ("", 'state="translated" state-qualifier="exact-match"', None),
        ('approved="yes"', 'state="needs-review-translation"', None),
        ('mq:status="ManuallyConfirmed"', 'state="needs-review-translation"', None),
        ('mq:status="PartiallyEdited"', "", "fuzzy"),
        ('m:confirmed="0"', "", "fuzzy"),
    ],
)
def test_which_segments_of_xliff_are_drafts(tmp_path, unit, target, reason):
    text = (
        '<xliff version="1.2" xmlns:mq="MQXliff" xmlns:m="http://www.memsource.com/mxlf/2.0">'
        f'<file source-language="en" target-language="de"><body><trans-unit id="1" {unit}>'
        f"<source>Open</source><target {target}>Öffnen</target></trans-unit></body></file></xliff>"
    )
    assert read(write(tmp_path / "a.xlf", text)) == [("Open", "Öffnen", reason)]


def test_xliff_2_s_characters_and_inner_attributes(tmp_path):
    text = (
        '<xliff version="2.0" srcLang="en" trgLang="de"><file translate="no"><unit translate="yes"><segment>'
        '<source>Go <cp hex="1F600"/></source><target xml:space="preserve">Los\n  jetzt</target>'
        "</segment></unit></file></xliff>"
    )
    assert pairs(write(tmp_path / "a.xlf", text)) == [("Go 😀", "Los\n  jetzt")]


def test_gettext_s_whole_syntax(tmp_path):
    text = r"""msgid ""
msgstr "Content-Type: text/plain; charset=UTF-8\n"

#tight
msgid "two" " parts"
msgstr "\303\226l \x41"

msgid "translator-credits"
msgstr "Someone"
"""
    assert pairs(write(tmp_path / "de.po", text)) == [("two parts", "Öl A")]


def test_the_singular_is_the_form_that_plural_forms_gives_to_one(tmp_path):
    text = (
        'msgid ""\nmsgstr "Plural-Forms: nplurals=3; plural=n==0 ? 0 : n==1 ? 1 : 2;\\n"\n\n'
        'msgid "%u byte"\nmsgid_plural "%u bytes"\nmsgstr[0] "zero"\nmsgstr[1] "one"\nmsgstr[2] "many"\n'
    )
    assert pairs(write(tmp_path / "a.po", text), tgt="ar") == [
        ("%u bytes", "zero"),
        ("%u byte", "one"),
        ("%u bytes", "many"),
    ]


def test_a_locale_s_modifier_names_its_script(tmp_path):
    path = write(tmp_path / "a.po", 'msgid ""\nmsgstr "Language: sr@latin\\n"\n\nmsgid "Open"\nmsgstr "Otvori"\n')
    assert pairs(path, tgt="sr-Latn") == [("Open", "Otvori")]
    with pytest.raises(InputError):
        pairs(path, tgt="sr-Cyrl")


TERMBASES = {
    "memoq.csv": "Entry_ID,English,Term_Info,German,Term_Info,German,Term_Info\n"
    "1,disk,,Platte,,Disk|ette,NonTerm\n",
    "column.csv": "English,German,Do not use\ndisk,Platte,Diskette\n",
    "multiterm.xml": '<mtf><conceptGrp><languageGrp><language lang="EN"/><termGrp><term>disk</term></termGrp>'
    '</languageGrp><languageGrp><language type="German" lang="DE"/><termGrp><term>Platte</term></termGrp><termGrp>'
    '<term>Diskette</term><descripGrp><descrip type="Status">forbidden</descrip></descripGrp></termGrp>'
    "</languageGrp></conceptGrp></mtf>",
    "min.tbx": '<TBX dialect="TBX-Min"><body><termEntry id="1"><langSet xml:lang="en"><tig><term>disk</term></tig>'
    '</langSet><langSet xml:lang="de"><tig><term>Platte</term></tig><tig><term>Diskette</term>'
    "<termStatus>notRecommended</termStatus></tig></langSet></termEntry></body></TBX>",
}


@pytest.mark.parametrize("name", TERMBASES)
def test_a_termbase_s_allowed_and_forbidden_terms(tmp_path, name):
    assert [
        (sense.source, sense.target, sense.status) for sense in senses(write(tmp_path / name, TERMBASES[name]))
    ] == [
        ("disk", "Platte", "approved"),
        ("disk", "Diskette", "forbidden"),
    ]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", "English,German\npage,Seite; Blatt\n"),
        (
            "omegat.txt",
            "# Glossary in tab-separated format -*- coding: utf-8 -*-\npage\tSeite\npage\tBlatt\tpaper\n",
        ),
    ],
)
def test_a_term_with_two_senses(tmp_path, name, text):
    assert [sense.target for sense in senses(write(tmp_path / name, text))] == ["Seite", "Blatt"]


def test_cleaning_a_memory_keeps_its_units_whole(tmp_path):
    good = (
        '<tu tuid="7"><prop type="x-job">A &amp; B</prop><tuv xml:lang="en-GB"><seg>Close the <ph>&lt;br/&gt;</ph>'
        'window now.</seg></tuv><tuv xml:lang="de-CH"><seg>Schliessen Sie das <ph>&lt;br/&gt;</ph>Fenster.</seg>'
        '</tuv><tuv xml:lang="fr"><seg>Fermez.</seg></tuv></tu>\n'
    )
    empty = '<tu><tuv xml:lang="en-GB"><seg>Open it.</seg></tuv><tuv xml:lang="de-CH"><seg/></tuv></tu>\n'
    path = write(tmp_path / "a.tmx", tmx(empty, good, good.replace('"7"', '"8"')))
    filter_corpus(path, tmp_path / "out", src="en", tgt="de", similarity=False, tmx=True)
    (kept,) = etree.parse(tmp_path / "out/kept.tmx").iter("tu")
    assert etree.tostring(kept, with_tail=False).decode() == good.strip()
