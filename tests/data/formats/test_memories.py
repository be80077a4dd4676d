"""TMX, XLIFF and gettext."""

import http.server
import threading
import tracemalloc
from collections import Counter

import polib
import pytest

from samples import CATALOG, EN_DE, PAIRS, memory, pairs, read, rows, tmx, unit, write
from termloom_data.errors import InputError
from termloom_data.formats.corpora.reader import read_corpus


def xliff(body, languages='source-language="en-US" target-language="de-DE"'):
    return f'<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2"><file {languages}><body>{body}</body></file></xliff>'  # noqa: E501


@pytest.mark.parametrize(
    ("segment", "text"),
    [
        ("A <bpt i='1'>&lt;b></bpt>bold<ept i='1'>&lt;/b></ept> word", "A bold word"),
        ("<bpt i='1'>&lt;u></bpt>F<ept i='1'>&lt;/u></ept>ile", "File"),
        ("one<ph>&lt;br/></ph>two", "one two"),
        ("one.<x id='1'/>Two<x id='2'/>.", "one. Two."),
        ("one <ph x='1'/> <ph x='2'/> two <ph/>", "one two"),
        ("one<ept i='1'>&lt;/li></ept><bpt i='2'>&lt;li></bpt>two", "one two"),
        ("<g id='1'>Name</g><g id='2'>Value</g> and <g id='3'>w</g><g id='4'>ord</g>", "Name Value and word"),
        ("hy<ph>&amp;shy;</ph>phen", "hyphen"),
        ("打开<ph>&lt;br/></ph>文件", "打开文件"),
        ("See<ph>&lt;img alt='<sub>a cat</sub>'></ph>here", "See here"),
        ("<hi>a</hi> <mrk mtype='term'>b</mrk><it pos='end'>}</it><!-- c --> <![CDATA[<d>]]>", "a b <d>"),
        ("a <mrk mtype='x-sdl-deleted'>old</mrk><mrk mtype='x-sdl-added'>new</mrk> word", "a new word"),
        ("\n      laid out\n      by a tool\n    ", "laid out by a tool"),
        ("a&#x1E;b\x0cc&nbsp;&lt;", "a\x1eb\x0cc&nbsp;<"),
    ],
)
def test_codes_neither_leak_nor_glue(tmp_path, segment, text):
    assert pairs(write(tmp_path / "a.tmx", tmx(unit("en", segment, "de", "x")))) == [(text, "x")]
    document = xliff(f"<trans-unit><source>{segment}</source><target>x</target></trans-unit>")
    assert pairs(write(tmp_path / "a.xlf", document)) == [(text, "x")]


def test_a_memory_gives_the_pair_asked_for_in_either_direction(tmp_path):
    units = [
        unit("FR", "un", "de_DE", "eins", "EN-us", "one", "zh-Hans", "一"),
        unit("en", "two", "fr", "deux"),
        unit("en", "three", "de", ""),
        unit("eng", "four", "deu", "vier", "deu", "Vier"),
    ]
    path = write(tmp_path / "export.xml", tmx(*units))
    assert [row[1:5] for row in rows(path)] == [
        (3, "one", "eins", None),
        (4, "two", "", "other_language"),
        (5, "three", "", "untranslated"),
        (6, "four", "vier", None),
        (6, "four", "Vier", None),
    ]
    assert pairs(path, src="zh-CN", tgt="fr") == [("一", "un")]
    with pytest.raises(InputError, match=r"its entries are in FR, de_DE, EN-us.* the languages are en and ja"):
        read(path, tgt="ja")


def test_a_locale_is_chosen_where_a_memory_has_several(tmp_path):
    units = unit("en", "file", "zh-CN", "文件"), unit("en", "page", "zh-CN", "页面", "zh-TW", "頁面")
    path = write(tmp_path / "a.tmx", tmx(*units))
    assert pairs(path, tgt="zh-Hant") == [("page", "頁面")]
    assert pairs(path, tgt="zh_Hans") == [("file", "文件"), ("page", "页面")]
    with pytest.raises(InputError, match=r"line 4: it has zh-CN and zh-TW.*--tgt zh-CN"):
        read(path, tgt="zh")
    assert pairs(write(path, tmx(unit("en-GB", "a", "de-AT", "b"))), src="en-US", tgt="de-DE") == [("a", "b")]
    assert pairs(write(path, tmx(unit("en", "a", "de-AT", "b"), unit("en", "c", "de-DE", "d"))), tgt="de-DE") == [
        ("c", "d")
    ]


def test_xliff_1_with_the_states_of_its_tools(tmp_path):
    def marks(*texts):
        return " ".join(f'<mrk mtype="seg" mid="{mid}">{text}</mrk>' for mid, text in enumerate(texts, 1))

    body = f"""
      <trans-unit><source>One. Two. Six.</source><seg-source>{marks("One.", "Two.", "Six.")}</seg-source>
        <target><g id="1">{marks("Eins.", "Zwo.", "")}</g></target>
        <sdl:seg-defs><sdl:seg id="1" conf="Translated"/><sdl:seg id="2" conf="Draft"/></sdl:seg-defs></trans-unit>
      <group translate="no"><trans-unit><source>a</source><target>a</target></trans-unit></group>
      <trans-unit><source>b</source><alt-trans><source>b</source><target>B</target></alt-trans></trans-unit>
      <trans-unit><source>c</source><target state="needs-review-translation">C</target></trans-unit>
      <trans-unit><source>d</source><target state="new">d</target></trans-unit>
      <trans-unit mq:status="PartiallyEdited"><source>e</source><target>E</target></trans-unit>
      <trans-unit approved="no"><source>f</source><target state="translated">F</target></trans-unit>"""
    path = write(tmp_path / "a.docx.sdlxliff", xliff(body))
    assert [(source, reason) for source, _, reason in read(path)] == [
        ("One.", None), ("Two.", "fuzzy"), ("Six.", "untranslated"), ("a", "not_translatable"),
        ("b", "untranslated"), ("c", "fuzzy"), ("d", "untranslated"), ("e", "fuzzy"), ("f", None),
    ]  # fmt: skip
    assert pairs(path, src="de", tgt="en") == [("Eins.", "One."), ("F", "f")]


def test_xliff_2(tmp_path):
    document = """<x:xliff xmlns:x="urn:oasis:names:tc:xliff:document:2.0" srcLang="de" trgLang="en"><x:file>
      <x:unit><mtc:matches><mtc:match><x:source>m</x:source><x:target>M</x:target></mtc:match></mtc:matches>
        <x:originalData><x:data id="d">&lt;b></x:data></x:originalData>
        <x:segment><x:source><x:pc id="1">Eins</x:pc>. </x:source><x:target>One<x:cp hex="0007"/>. </x:target></x:segment>
        <x:ignorable><x:source> </x:source></x:ignorable>
        <x:segment state="initial"><x:source>Zwei</x:source><x:target>Too</x:target></x:segment>
      </x:unit></x:file></x:xliff>"""  # noqa: E501
    assert read(write(tmp_path / "a.xlf", document)) == [("One\a.", "Eins.", None), ("Too", "Zwei", "fuzzy")]


def test_xml_that_is_cut_off_anywhere_is_an_error(tmp_path):
    whole = memory(PAIRS).encode().rstrip()
    for size in range(0, len(whole), 7):
        with pytest.raises(InputError, match=r"a\.tmx, line \d+: .*cut off"):
            read(write(tmp_path / "a.tmx", whole[:size]))


def test_nothing_that_xml_refers_to_is_opened(tmp_path):
    asked = []

    class Recording(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_error(404)

    local = write(tmp_path / "local.dtd", '<!ENTITY word "fetched">')
    with http.server.HTTPServer(("127.0.0.1", 0), Recording) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        for address in (local.as_uri(), f"http://127.0.0.1:{server.server_port}/a.dtd"):
            body = unit("en", "&word;", "de", "x")
            path = write(tmp_path / "a.tmx", tmx(body, head=f'<!DOCTYPE tmx SYSTEM "{address}">'))
            assert pairs(path) == [("&word;", "x")]
            for declared in (f'word SYSTEM "{address}"', 'word "lol"', f'% word SYSTEM "{address}"'):
                with pytest.raises(InputError, match="line 1: it declares the entity word"):
                    read(write(path, tmx(body, head=f"<!DOCTYPE tmx [<!ENTITY {declared}>]>")))
        server.shutdown()
    assert not asked


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (tmx(unit("en", "<hi>" * 100_000, "de", "x")), "nested over 200 deep"),
        (tmx(unit("en", "word " * 1_500_000, "de", "x")), "over 4,000,000 bytes"),
        (tmx("<!--" + "word " * 1_500_000), "over 4,000,000 bytes"),
        (tmx(unit("en", "a & b", "de", "x")), "line 3: this is not well-formed XML"),
        ("<html><body/></html>", "its root element is <html>"),
    ],
    ids=["deep", "long", "comment", "broken", "other"],
)
def test_bad_xml_is_explained(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read(write(tmp_path / "a.tmx", content))


def test_xml_streams(tmp_path):
    path = write(tmp_path / "a.tmx", memory([("the word " * 200, "das Wort " * 200)] * 12_000))
    remaining = read_corpus([path], EN_DE)
    next(remaining)
    tracemalloc.start()
    count = sum(1 for _ in remaining)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (count, peak < path.stat().st_size / 3) == (11_999, True)


def test_catalogs_keep_plurals_and_give_reasons(tmp_path):
    path = write(tmp_path / "de.po", CATALOG)
    kept = [("Open", "Öffnen", None), ("%d file", "%d Datei", None), ("%d files", "%d Dateien", None)]
    others = [("Close", "Offen", "fuzzy"), ("Save", "", "untranslated"), ("Quit", "Beenden", "obsolete")]
    assert read(path) == kept + others
    assert [row.line for row in rows(path)] == [4, 7, 7, 12, 16, 19]
    assert read(path, src="de", tgt="en")[0] == ("Öffnen", "Open", None)
    compiled = polib.pofile(CATALOG).to_binary()
    assert sorted(read(write(tmp_path / "de.mo", compiled))) == sorted(kept)
    for size in (0, 6, 40, len(compiled) - 3):
        with pytest.raises(InputError, match="not a readable gettext catalog"):
            read(write(tmp_path / "de.mo", compiled[:size]))


def test_a_damaged_entry_spoils_no_other_and_a_cut_off_catalog_is_an_error(tmp_path):
    path = write(tmp_path / "de.po", CATALOG.replace('"Öffnen"', '"Öffnen').replace('"Close"', '"Clo\u2028se"'))
    assert [reason for *_, reason in read(path)] == ["malformed", None, None, "fuzzy", "untranslated", "obsolete"]
    for end in ("%d Dateie", '"%d files"'):
        with pytest.raises(InputError, match="it ends inside an entry"):
            read(write(path, CATALOG[: CATALOG.index(end) + len(end)]))
    with pytest.raises(InputError, match="Language: fr"):
        read(write(path, CATALOG.replace("de_DE", "fr")))


def test_the_real_samples(data):
    folder = data / "formats"
    catalog = polib.pofile(str(folder / "godot.de.po"))
    assert {(entry.msgid, entry.msgstr) for entry in catalog.translated_entries() if entry.msgstr} <= {
        *pairs(folder / "godot.de.po")
    }
    memory_ = folder / "tico19.en-zh.tmx"
    assert len(pairs(memory_, src="zh", tgt="en")) == memory_.read_text().count("<tu ")
    assert Counter(reason for *_, reason in read(folder / "sap.en-zh.xlf", tgt="zh"))["not_translatable"] > 10
    assert ("Create Work Pack", "创建工作包") in pairs(folder / "sap.en-zh.xlf", tgt="zh")
    coded = pairs(folder / "lisa-tmx-kit" / "ImportTest2A.tmx", tgt="fr")
    assert coded[0] == ("The big black cat sleeps.", "Le gros chat noir dors.")
