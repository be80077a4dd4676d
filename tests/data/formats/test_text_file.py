"""Whole files keep their encoding, and a declaration counts only at its place."""

import pytest

from samples import write
from termloom_data.errors import InputError
from termloom_data.formats.documents.text_file import read_text_file
from termloom_data.formats.documents.unit import Edit
from termloom_data.formats.io.decoding import HTML_DECLARATION as HTML
from termloom_data.formats.io.decoding import PO_DECLARATION as PO
from termloom_data.formats.io.decoding import XML_DECLARATION as XML
from termloom_data.formats.io.decoding import Clues

TYPE = "Content-Type: text/plain; charset=ISO-8859-1"
META = '<meta charset="iso-8859-1">'
PROLOG = '<?xml version="1.0" encoding="ISO-8859-1"?>'


def appended(tmp_path, data, clues, text="ö"):
    file = read_text_file(write(tmp_path / "a", data), clues)
    return file.edited([Edit(len(file.text), len(file.text), text)], "xmlcharrefreplace")


@pytest.mark.parametrize(
    ("declaration", "text", "counts"),
    [
        (None, f"{PROLOG} {TYPE} {META}", False),
        (XML, PROLOG, True),
        (XML, f"<a><![CDATA[{PROLOG}]]></a>", False),
        (PO, "# A translator\n" * 1000 + f'msgid ""\nmsgstr ""\n"Language: de\\n"\n"{TYPE}\\n"\n', True),
        (PO, f'msgid ""\nmsgstr "Language: de\\n{TYPE}\\n"\n', True),
        (PO, f'msgid ""\nmsgstr "Language: de\\n"\n\nmsgid "{TYPE}"\nmsgstr ""\n', False),
        (PO, f'# {TYPE}\nmsgid "a"\nmsgstr "{TYPE}"\n', False),
        (HTML, f"<!doctype html><html><head><title>A</title>{META}", True),
        (HTML, '<META content="text/html; charset=iso-8859-1" http-equiv="Content-Type">', True),
        (HTML, PROLOG, True),
        (HTML, "<!--" * 16_000 + META, False),
        (PO, 'msgid ""\nmsgstr ' + '""' * 100, False),
        (HTML, f"<!-- {META} --><script>'{META}'</script><p>{TYPE}</p><body>{META}", False),
        (HTML, '<meta name="description" content="About charset=iso-8859-1">', False),
    ],
    ids=lambda value: str(value)[-30:],
)
def test_a_declaration_counts_only_at_its_place(tmp_path, declaration, text, counts):
    added = b"\xf6&#8364;" if counts else "ö€".encode()
    assert appended(tmp_path, text, Clues(declaration=declaration), "ö€") == text.encode() + added


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252"])
def test_a_file_keeps_its_encoding_and_its_mark(tmp_path, encoding):
    text = "Die Größe ändern\r\n"
    assert appended(tmp_path, text.encode(encoding), Clues(("de",)), "ö\n") == f"{text}ö\r\n".encode(encoding)


def test_a_file_that_declares_latin_1_may_have_the_quotes_of_windows(tmp_path):
    path = write(tmp_path / "a", f"{PROLOG}„Größe“".encode("cp1252"))
    assert read_text_file(path, Clues(declaration=XML)).text.endswith("„Größe“")


def test_a_character_with_two_codes_keeps_its_own(tmp_path):
    data = b"\x87\x90 \x81\xe0 \xed\x40"
    assert appended(tmp_path, data, Clues(encoding="cp932"), "開") == data + "開".encode("cp932")


def test_a_format_s_fallback_is_only_for_a_file_that_is_not_utf8(tmp_path):
    clues = Clues(("ru",), fallback="iso-8859-1")
    assert appended(tmp_path, b"a=\xe4", clues) == b"a=\xe4\xf6"
    assert appended(tmp_path, "a=ä", clues) == "a=äö".encode()


@pytest.mark.parametrize(
    "data", ["Größe\n".encode() + b"Gr\xf6\xdfe", b'<?xml version="1.0" encoding="UTF-8"?>\nDie Gr\xf6\xdfe']
)
def test_damaged_utf8_is_refused_with_its_line(tmp_path, data):
    with pytest.raises(InputError, match="line 2: this is not utf-8 text"):
        read_text_file(write(tmp_path / "a", data), Clues(("de",), declaration=XML))
