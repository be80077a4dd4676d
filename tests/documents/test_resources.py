"""Translating files that have one language: an application's strings, Markdown and HTML."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from translate.storage import aresource, properties

from samples import write
from termloom import InputError
from termloom_data.formats.documents.text_file import TextFile
from termloom_data.formats.documents.unit import apply_edits
from termloom_data.formats.kinds import FORMATS, OpenFile
from termloom_data.formats.reading import DEFAULT_READING
from termloom_data.text.languages import Languages

ANDROID = r"""<?xml version="1.0" encoding="utf-8"?>
<resources xmlns:xliff="urn:oasis:names:tc:xliff:document:1.2">
    <!-- A comment -->
    <string name="app" translatable="false">Cloud</string>
    <string name="ref">@string/app</string>
    <string name="load">Don\'t load <b>all</b> of <xliff:g id="a">%1$s</xliff:g></string>
    <plurals name="cards">
        <item quantity="one">%d card</item>
        <item quantity="other">%d cards</item>
    </plurals>
</resources>
"""
MARKDOWN = """---
title: About
---
# About us

Load **all** cards, or run `load --all`.

- [ ] Go to [our shop](https://example.org/shop)

> A quotation

```sh
load cards
```

| Card | Cost |
|---|---|
| Gold | 10 |
"""
HTML = """<!DOCTYPE html>
<html lang="en"><head><title>About</title><style>p { color: maroon }</style></head>
<body><!-- A comment -->
<p class=top>Load <a href="/go" title="All cards">all cards</a> &amp; run <code>load</code>.</p>
<p translate="no">Cloud</p><img src="cat.png" alt="A cat">
<script>load("cards")</script></body></html>
"""


def replaced(text, *words):
    for word in words:
        assert word in text
        text = text.replace(word, word.translate(str.maketrans("aou", "äöü")))
    return text


def test_json_keeps_its_layout_and_gets_the_target_s_plural_keys(fill):
    text = '{\n  "menu": {"load": "Load", "size": 1.50, "tips": ["Go"]},\n  "n_one": "A card",'
    text += '\n  "n_other": "Cards"\n}\n'
    assert fill("en.json", text) == replaced(text, "Load", "Go", "A card", "Cards")
    assert list(json.loads(fill("b.json", text, tgt="pl"))) == ["menu", "n_one", "n_few", "n_many", "n_other"]


def test_an_output_s_translations_are_kept_and_none_of_its_keys_is_lost(fill, tmp_path):
    write(tmp_path / "out/en.json", '{"b": "Anhalten"}')
    assert json.loads(fill("en.json", '{"a": "Load", "b": "Stop"}')) == {"a": "Löäd", "b": "Anhalten"}
    assert json.loads(fill("en.json", '{"a": "Load"}')) == {"a": "Löäd", "b": "Anhalten"}


def test_properties_are_written_as_java_reads_them(fill):
    filled = fill("a.properties", "# A comment\nload : Load \\\n   {0} cards\nnone=\n")
    assert filled == "# A comment\nload : L\\u00f6\\u00e4d {0} c\\u00e4rds\nnone=\n"
    assert properties.javafile.parsefile(str(fill.out)).units[0].source == "Löäd {0} cärds"


def test_a_carriage_return_alone_ends_a_line_of_properties(fill):
    assert fill("a.properties", "# c\ra=Go\rb=Stop\r") == "# c\ra=G\\u00f6\rb=St\\u00f6p\r"


def test_apple_s_strings_keep_their_encoding(fill):
    text = '/* A comment */\n"load" = "Load \\"%@\\"\\nnow";\n'
    assert fill("a.strings", text, encoding="utf-16") == replaced(text, "Load", "now")


def test_android_s_resources(fill):
    kept = "".join(line for line in ANDROID.splitlines(True) if '"app"' not in line)
    assert fill("strings.xml", ANDROID) == replaced(kept, "Don\\'t load", ">all<", "> of <", "%d card")
    fill("russian.xml", ANDROID, tgt="ru")
    plural = aresource.AndroidResourceFile.parsefile(str(fill.out)).units[-1]
    assert [item.get("quantity") for item in plural.xmlelement] == ["one", "few", "many", "other"]


def test_markdown(fill):
    words = "About us", "Load **all** cards, or run", "Go to [our shop]", "quotation", "Card", "Cost", "Gold"
    expected = replaced(MARKDOWN, *words, "About")
    assert fill("a.md", MARKDOWN) == expected.replace(" üs", ' üs<a id="about-us"></a>')


def test_html(fill):
    expected = replaced(HTML, "About", "Load", "All cards", "all cards", " run ", "A cat")
    assert fill("a.html", HTML) == expected.replace('lang="en"', 'lang="de"')


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.json", '{"a": "b",\n}', "a.json, line 2"),
        ("a.strings", '"a" = "b";\n"c" = "d"\n', "a.strings, line 2"),
        ("a.properties", "a=b\nc=\\u12\n", "a.properties, line 2"),
        ("a.xml", "<resources>\n<string></resources>", "a.xml, line 2"),
        ("a.resx", "<html/>", "not <root>"),
        ("a.yml", "a: b\nc: %d\n", "a.yml, line 2"),
        ("a.yml", "fr:\n  a: b\n", "its root key is fr"),
        ("a.yml", "en:\n  a: b\nde:\n  a: c\n", "several locales"),
        ("a.yml", "languages: {source: en, target: de}", "a project file"),
        ("a.yml", "a: b\rc: d\r", "CR alone"),
        ("a.ftl", "a = b\nc = { d\n", "a.ftl, line 2"),
        ("a.xcstrings", '{"strings": []}', "not a string catalog"),
        ("a.stringsdict", "<plist><dict>\n<key>a</key></dict></plist>", "lacks a <key> or a value"),
    ],
)
def test_a_file_that_can_t_be_read_gives_no_output(fill, tmp_path, name, content, message):
    with pytest.raises(InputError, match=message):
        fill(name, content)
    assert not (tmp_path / "out").exists()


EMPTY = {
    "json": '{"k": "v"}',
    "properties": "k=v\n",
    "apple": '"k" = "v";',
    "android": '<resources><string name="k">v</string></resources>',
}


@given(st.sampled_from(list(EMPTY)), st.text("aä😀 \n\t\\'\"<>&@?=:#;u]", min_size=1))
def test_any_translation_is_read_back_as_it_was_written(tmp_path_factory, kind, translation):
    path = tmp_path_factory.getbasetemp() / "strings"

    def unit(text):
        file = TextFile(path, text, "utf-8")
        (only,) = OpenFile.parse(
            file, FORMATS[kind].document, Languages.of("en", "de"), DEFAULT_READING
        ).document.units
        return only

    written = apply_edits(EMPTY[kind], unit(EMPTY[kind]).blank().write([translation], "model"))
    assert unit(written).segments[0].texts[0] == translation
