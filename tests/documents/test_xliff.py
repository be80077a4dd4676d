"""Filling in XLIFF. The results are checked against the OASIS schemas, and read by the Translate Toolkit."""

import os
import re
from pathlib import Path

import pytest
from lxml import etree
from translate.storage import xliff

from samples import read, write
from scripted import translator

SCHEMAS = Path("/usr/share/php/Symfony/Component/Translation/Resources/schemas")
"""Where Debian's php-symfony-translation has its copies of the OASIS schemas."""
VERSION_1 = """<?xml version="1.0" encoding="UTF-8"?>
<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2"{spaces}>
<file original="a" source-language="en" target-language="de" datatype="plaintext"><body>
{units}
</body></file></xliff>
"""
UNITS = """<!-- A comment -->
<trans-unit id='1'>
  <source>Load <g id="1">all cards</g> for <x id="2"/> &amp; go</source>
  <note>A note</note>
</trans-unit>
<trans-unit id="2"><source>Close</source><target/></trans-unit>
<trans-unit id="3" translate="no"><source>Brand</source></trans-unit>
<trans-unit id="4"><source>Done</source><target state="final">Fertig</target></trans-unit>"""
VERSION_2 = """<xliff version="2.0" xmlns="urn:oasis:names:tc:xliff:document:2.0" srcLang="en">
<file id="f"><unit id="1"><originalData><data id="d">%s</data></originalData>
<segment><source>Load <pc id="1">all cards</pc> for <ph id="2" dataRef="d"/></source></segment>
<ignorable><source> </source></ignorable>
<segment><source>Go to <mrk id="m" translate="no">Cloud</mrk></source></segment>
</unit></file></xliff>
"""


class _XmlSchema(etree.Resolver):
    def resolve(self, url, public_id, context):
        return self.resolve_filename(str(SCHEMAS / "xml.xsd"), context) if url.endswith("/xml.xsd") else None


def schema_errors(path):
    if not SCHEMAS.is_dir() and not os.environ.get("CI"):
        pytest.skip("php-symfony-translation, which has the schemas, is not installed")
    parser, document = etree.XMLParser(), etree.parse(path)
    parser.resolvers.add(_XmlSchema())
    name = "1.2-strict" if document.getroot().get("version") == "1.2" else "2.0"
    schema = etree.XMLSchema(etree.parse(SCHEMAS / f"xliff-core-{name}.xsd", parser))
    schema.validate(document)
    return {error.message for error in schema.error_log}


def version_1(units, spaces=""):
    return VERSION_1.format(units=units, spaces=spaces)


def test_version_1_gets_its_targets_and_nothing_else(fill):
    filled = fill("a.xlf", version_1(UNITS), memory=[("Close", "Zu")])
    suggested = (
        '</source>\n  <target state="needs-review-translation" state-qualifier="mt-suggestion">'
        'Löäd <g id="1">äll cärds</g> för <x id="2"/> &amp; gö</target>\n'
    )
    exact = '<target state="translated" state-qualifier="exact-match">Zu</target>'
    assert filled == version_1(UNITS.replace("</source>\n", suggested).replace("<target/>", exact))
    units = xliff.xlifffile.parsefile(str(fill.out)).units
    assert [unit.isreview() for unit in units] == [True, False, False, False]
    assert fill("b.xlf", filled) == filled
    assert schema_errors(fill.out) == set()


def test_version_2_gets_a_target_in_each_segment(fill):
    filled = fill("a.xlf", VERSION_2)
    assert re.findall("<target>(.*?)</target>", filled) == [
        'Löäd <pc id="1">äll cärds</pc> för <ph id="2" dataRef="d"/>',
        'Gö tö <mrk id="m" translate="no">Cloud</mrk>',
    ]
    assert (filled.count('state="initial"'), filled.count('trgLang="de"')) == (2, 1)
    assert {reason for *_, reason in read(fill.out)} == {"fuzzy"}
    assert schema_errors(fill.out) == set()


def test_a_model_that_drops_codes_can_t_break_the_file(fill):
    filled = fill("a.xlf", version_1(UNITS), answer=lambda text: "Alles laden")
    target = re.search("<target[^>]*>(.*?)</target>", filled)[1]
    assert sorted(re.findall("<[^>]*>", target)) == ["</g>", '<g id="1">', '<x id="2"/>']
    assert fill.report.needing_a_look == 1
    assert schema_errors(fill.out) == set()


def test_trados_segments_are_filled_in_place_and_a_locked_one_is_not(fill):
    marks = '<mrk mtype="seg" mid="1">Load.</mrk> <mrk mtype="seg" mid="2">Stop.</mrk>'
    unit = (
        f'<trans-unit id="1"><source>Load. Stop.</source><seg-source>{marks}</seg-source>'
        '<target><mrk mtype="seg" mid="1"/> <mrk mtype="seg" mid="2"/></target>'
        '<sdl:seg-defs><sdl:seg id="1"/><sdl:seg id="2" locked="true"/></sdl:seg-defs></trans-unit>'
    )
    filled = fill("a.sdlxliff", version_1(unit, ' xmlns:sdl="http://sdl.com/FileTypes/SdlXliff/1.0"'))
    assert '<target><mrk mtype="seg" mid="1">Löäd.</mrk> <mrk mtype="seg" mid="2"/></target>' in filled
    assert '<sdl:seg id="1" conf="Draft" origin="mt" origin-system="Termloom"/>' in filled


def test_phrase_s_codes_are_kept_and_its_segment_is_unconfirmed(fill):
    unit = '<trans-unit id="1" m:confirmed="0"><source>Now {1&gt;load&lt;1} all</source><target/></trans-unit>'
    filled = fill("a.mxliff", version_1(unit, ' xmlns:m="http://www.memsource.com/mxlf/2.0"'))
    assert ">Nöw {1&gt;löäd&lt;1} äll</target>" in filled
    assert 'm:confirmed="0" m:trans-origin="mt"' in filled


def test_real_files_stay_valid_and_have_nothing_left_to_do(monkeypatch, data, tmp_path):
    files = [*data.glob("formats/oasis-xliff2/*.xlf"), *data.glob("sap-documents/xliff/*.xlf")]
    assert files
    for path in files:
        text = path.read_bytes().decode()
        source, target = (
            (re.findall(rf"""(?:{names})=["']([\w-]+)""", text) or ["de"])[0]
            for names in ("srcLang|source-language", "trgLang|target-language")
        )
        engine = translator(monkeypatch, src=source, tgt=target)
        once, twice = tmp_path / "once" / path.name, tmp_path / "twice" / path.name
        report = engine.translate_files(write(tmp_path / path.name, text), once, retranslate=True)
        engine.translate_files(once, twice)
        assert twice.read_bytes() == once.read_bytes(), path
        assert report.needing_a_look == 0, path
        assert schema_errors(once) <= schema_errors(path), path
