"""Translating the pages of documentation sites. Each site's own builder must give both pages one structure."""

import os
import random
import re
import shutil
import time
import tomllib
from xml.etree import ElementTree

import pytest
import yaml

import site_builders
from samples import write
from scripted import umlauts
from site_builders import LANGUAGES, rewriting, structure
from termloom_data.audit.segments import audit_segments
from termloom_data.formats.corpora.keyed import keyed_segments
from termloom_data.formats.documents.codes import BrokenCodesError
from termloom_data.formats.documents.unit import apply_edits
from termloom_data.formats.kinds import open_document
from termloom_data.formats.reading import DEFAULT_READING
from termloom_data.text.languages import Languages

# In these, each TEXT is some prose. It has the word `garden`, which must be gone, and `kept`, which must stay.
INLINE = [
    "**red**",
    "_red_",
    '_"red"_',
    "`kept's code`",
    "[red](kept.md 'kept')",
    "![](kept.png)",
    "[shed]",
    "https://kept.example",
    r"$kept \cdot x$",
]
COMMON = [
    "## TEXT",
    "## Tools & seeds\n\nSee [the list](#tools--seeds).",
    "- TEXT\n  TEXT\n- [x] TEXT",
    "> TEXT  \n> TEXT",
    "| TEXT | TEXT |\n|---|---|\n| TEXT | 10 |",
    "```\nkept\n```",
    "$$\nkept = 1\n$$",
]
SITES = {
    "mkdocs": [
        '!!! tip "The garden"\n\n    TEXT\n\n    ???+ warning\n        TEXT\n\n        - TEXT',
        '=== "My garden"\n\n    TEXT\n\n        kept',
        "/// note | The garden\n\nTEXT\n\n///",
        "TEXT[^kept]\n\n[^kept]: TEXT\n\n    TEXT",
        "The garden\n:   <!-- kept --> TEXT",
        '<div class="kept" markdown>\n\n- TEXT\n\n</div>',
        "Press ++ctrl+c++ in the ==big garden== now.\n\n[The garden](kept.md){ .kept }",
        "### The garden { #kept }",
    ],
    "hugo": [
        '{{< highlight toml >}}\nkept = "kept"\n\nkept = 1\n{{< /highlight >}}',
        '{{% alert title="The garden" %}}\nTEXT\n{{% /alert %}}',
        '{{< note >}}\nTEXT\n{{< /note >}}\n{{< picture\n  src="kept" >}}',
        'Go to [the garden]({{< place "kept" >}}).',
    ],
    "mdx": [
        "import {kept,\n  kept2} from '@kept/Tabs'\n\nexport const kept3 = {kept: 1}",
        ":::tip[The garden]\nTEXT\n:::",
        '<Tabs values={[{kept: a => a > 1}]}>\n  <Tab\n    label="The garden">\n      TEXT\n  </Tab>\n</Tabs>',
        "{/* kept\n\nkept */}\n\nThe garden has {kept.size} <Bed kept={{a: 1}} /> beds.",
        "<table>\n    <td>The garden</td>\n    <td>\n        TEXT\n    </td>\n</table>",
        "<details>\n<summary>The garden</summary>\n\nTEXT\n\n</details>",
    ],
    "pandoc": ["::::::: kept\n\nTEXT\n\n:::::::", "::: {.kept}\nTEXT\n:::", "The [garden]{.kept} of [@kept]."],
}


def page_of(site, seed):
    draw = random.Random(seed)
    blocks = draw.sample(COMMON + SITES[site], len(COMMON + SITES[site]))
    page = "---\ntitle: The garden\nslug_: kept\n---\n\n" + "\n\nTEXT\n\n".join(blocks) + "\n\n[shed]: kept.md\n"
    return re.sub("TEXT", lambda _: f"A garden with {draw.choice(INLINE)} too.", page)


def findings(source, out, language="de"):
    languages = Languages.of("en", language)
    segments = [s for s in keyed_segments([source, out], languages, DEFAULT_READING) if not s.reason]
    return [f.message for audit in audit_segments(segments, lambda *_: [], languages) for f in audit.findings]


def translated(fill, tmp_path, name, page, language):
    result = fill(name, page, tgt=language, answer=rewriting(language))
    assert "garden" not in re.sub(r'id="[^"]*"|\{#[^}]*\}', "", result)
    assert result.count("kept") >= page.count("kept")
    assert not fill.report.needing_a_look and not findings(tmp_path / name, fill.out, language)
    return result


def require_one_structure(source, translation):
    (elements, ids), (new_elements, new_ids) = structure(source), structure(translation)
    assert new_elements == elements and new_ids >= ids


def needing(program):
    is_there = os.environ.get("MDX_MODULES") if program == "mdx" else shutil.which(program)
    return [pytest.mark.slow, pytest.mark.skipif(not is_there, reason=f"needs {program}")]


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize(
    "site", ["mkdocs", *(pytest.param(s, marks=needing(s)) for s in ("hugo", "pandoc", "mdx"))]
)
def test_a_site_s_builder_gives_both_pages_one_structure(fill, tmp_path, site, language):
    page = page_of(site, language)
    pages = [page, translated(fill, tmp_path, "a.mdx" if site == "mdx" else "a.md", page, language)]
    if site == "mdx":
        trees = site_builders.mdx(pages)
        assert trees[0] == trees[1] and trees[0].startswith("root")
    else:
        require_one_structure(*getattr(site_builders, site)(pages, tmp_path / "site"))


@pytest.mark.parametrize(
    ("site", "name"), [("hugo", "a.md"), ("mdx", "a.mdx"), ("mdx", "a.md"), ("pandoc", "a.md")]
)
def test_only_the_prose_of_a_site_is_translated_whatever_its_line_ends(fill, tmp_path, site, name):
    translated(fill, tmp_path, name, "\ufeff" + page_of(site, 0).replace("\n", "\r\n"), "ru")


def units_of(path):
    return open_document(path, Languages.of("en", "de"), DEFAULT_READING).document.units


def written(path, page, translation):
    """Return a page with this translation for each of its texts."""
    blanks = filter(None, (unit.blank() for unit in units_of(write(path, page))))
    return apply_edits(page, [edit for blank in blanks for edit in blank.write([translation], "model")])


SIGNS = [
    "- a",
    "1. a",
    "# a #",
    "> a",
    "a | b",
    "a {b} <c> <3",
    'a "b": c',
    "!!! a",
    "::: a",
    ": a",
    "*a* _b_ `c`",
]
SIGNS += [
    "[a](b) [^c]",
    "$a$ ~b~ ~~c~~",
    "import a from 'b'",
    "---",
    "a\n\nb\\",
    "a:b :c: ==d== ++e++",
    "{{< a >}}",
]
PLAIN = '# Go\n\nGo\n\n- Go\n\n| Go |\n|---|\n| Go |\n\n!!! tip "Go"\n    Go\n'


@pytest.mark.parametrize("signs", SIGNS)
def test_a_translation_makes_no_syntax(tmp_path, signs):
    page = written(tmp_path / "a.md", f"---\ntitle: Go\ndescription: 'Go'\n---\n{PLAIN}", signs)
    assert yaml.safe_load(page.split("\n---\n")[0]) == {"title": signs, "description": signs}
    for builder in (site_builders.mkdocs, site_builders.commonmark):
        require_one_structure(*builder([PLAIN, page]))
    assert len(units_of(write(tmp_path / "b.md", page))) == len(units_of(tmp_path / "a.md"))
    assert tomllib.loads(written(tmp_path / "c.md", "+++\ntitle = 'Go'\n+++\n", signs).strip("+\n")) == {
        "title": signs
    }


@pytest.mark.parametrize("name", [pytest.param("a.mdx", marks=needing("mdx"))])
def test_a_translation_makes_no_syntax_of_mdx(tmp_path, name):
    page = '# Go\n\nGo\n\n:::tip[Go]\nGo\n:::\n\n<Tab label="Go">\n  Go\n</Tab>\n'
    assert len(set(site_builders.mdx([page, *(written(tmp_path / name, page, signs) for signs in SIGNS)]))) == 1


def test_a_translation_that_loses_syntax_is_not_written(tmp_path):
    with pytest.raises(BrokenCodesError):
        written(tmp_path / "a.md", "{% if a %}Go{% endif %} on", "{% endif %}Geh{% if a %} weiter")


@pytest.mark.parametrize(
    "block",
    [
        "{{< quiz >}}\nload\n\nload\n{{< /quiz >}}",
        "@@@ load\n\nload\n\n@@@",
        ".. note:: load",
        "+---+\n|load|\n+---+",
    ],
)
def test_an_unknown_block_is_left_alone_and_reported(fill, caplog, block):
    assert fill("a.md", f"Go\n\n{block}\n\nStop\n") == f"Gö\n\n{block}\n\nStöp\n"
    assert (fill.report.needing_a_look, len(fill.report.translations)) == (1, 2)
    assert "a.md, line 3: it is left as it is" in caplog.text


@pytest.mark.parametrize(
    ("beside", "ends"),
    [
        (
            "mkdocs.yml",
            ['<a id="go--stop"></a><a id="go-stop"></a>', '<a id="go--stop-1"></a><a id="go-stop_1"></a>'],
        ),
        ("hugo.toml", [" {#go--stop}", " {#go--stop-1}"]),
        (".vitepress/config.js", [" {#go-stop}", " {#go-stop-1}"]),
    ],
)
def test_a_heading_keeps_its_id(fill, tmp_path, beside, ends):
    write(tmp_path / beside, "")
    result = fill(
        "a.md", "# Go & stop\n# Go & stop\n# Go {#own}\n# Pin\n", answer=lambda text: text.replace("o", "e")
    )
    assert result.splitlines() == [*(f"# Ge & step{end}" for end in ends), "# Ge {#own}", "# Pin"]


@pytest.mark.parametrize(
    ("source", "target", "is_sound"),
    [
        ("Open the **garden** door.", "Öffnen Sie die **Garten**tür.", True),
        ("Open the _garden_ [door](a 'Door').", "Öffnen Sie die *Garten*[tür](a 'Tür').", True),
        ("/// tip\n[Shed]\n///\n\n[shed]: a", "/// tip | Tipp\n[Hütte][shed]\n///\n\n[shed]: a", True),
        ("Open the **garden** door.", "Öffnen Sie die Gartentür.", False),
        ("It is $a + b$ wide.", "Es ist $a - b$ breit.", False),
    ],
)
def test_check_accepts_what_means_the_same(tmp_path, source, target, is_sound):
    assert (not findings(write(tmp_path / "en.md", source), write(tmp_path / "de.md", target))) == is_sound


HTML = [
    '<ul><li translate="no">kept<ul><li>kept</ul>kept<li>A garden</ul>',
    "<p class=notranslate>kept <b>kept</b><p>A <i>garden</i><img alt=garden src=kept>",
    '<table><tr translate="no"><td>kept<tr><td translate="no"><p>kept<td>A garden</table>',
    '<dl><dt translate="no">kept<dd>A garden</dl><select><option translate="no">kept<option>A garden</select>',
    '<div translate="no">kept<p translate="yes">A garden</p>kept</div>',
    '<div>A <span translate="no">kept</div><div>A garden {% if kept > 1 %}too{% endif %}</div>',
]


@pytest.mark.parametrize("language", LANGUAGES)
def test_html_may_leave_out_end_tags(fill, tmp_path, language):
    page = "<!DOCTYPE html><html><title>A garden</title>" + "\n".join(
        random.Random(language).sample(HTML, len(HTML))
    )
    result = translated(fill, tmp_path, "a.html", page, language)
    require_one_structure(page, result)
    assert f'<html lang="{language}"' in result and ('dir="rtl"' in result) == (language == "ar")


def test_xhtml_stays_xml_and_names_its_language(fill):
    page = (
        '<!DOCTYPE html [<!ENTITY notebook "Pad"><!ENTITY other "load">]>\n'
        '<html lang="en" xml:lang="en" dir="ltr">'
        '<body xml:lang="en-GB"><p title="Load &notebook;">Load &notebook; now&#160;on</p></body></html>'
    )
    root = ElementTree.fromstring(fill("a.xhtml", page, tgt="ar", answer=umlauts))
    assert [*root.attrib.values(), *root[0].attrib.values()] == ["ar", "ar", "rtl", "ar"]
    assert (root[0][0].get("title"), root[0][0].text) == ("Löäd Pad", "Löäd Pad nöw\xa0ön")


@pytest.mark.slow
@pytest.mark.parametrize("name", ["a.md", "a.mdx", "a.html"])
@pytest.mark.parametrize(
    "part",
    [
        "{",
        "{{< a >}}\n",
        "{{< a\n\n",
        '<A "',
        "<A>\n",
        "[a](",
        "[",
        "]",
        "`a ``",
        "$a ",
        "*a ",
        "\\[\n\n",
        "@@@ a\n\n",
        "# a\n",
    ],
)
def test_reading_takes_linear_time(tmp_path, name, part):
    def seconds(times):
        path, start = write(tmp_path / name, part * times), time.process_time()
        units_of(path)
        return time.process_time() - start

    assert seconds(16_000) < 8 * seconds(4_000) + 0.3
