"""The file formats, and reading or writing a file in the one that it has.

A new format is a file with a reader, and one entry in `FORMATS`.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from termloom_data.errors import InputError
from termloom_data.formats.documents import gettext, xliff
from termloom_data.formats.exchange import tbx, tmx
from termloom_data.formats.io.compression import ending, open_bytes
from termloom_data.formats.reading import Reading
from termloom_data.formats.row import SIDES, Pairs, Record, Tags
from termloom_data.formats.sides import Sides
from termloom_data.formats.tables import json_files, parquet, text, workbook
from termloom_data.glossary.entries import Sense
from termloom_data.text.languages import Languages


class FileFormat(NamedTuple):
    """A format's endings, reader and writers. The one reader serves both corpora and glossaries."""

    endings: Sequence[str]
    """The first is the one that is written."""
    read: Callable[[Sides], Iterator[Record]]
    write_pairs: Callable[[Path, Pairs, Tags], None] | None = None
    write_senses: Callable[[Path, Sequence[Sense], Tags], None] | None = None
    xml_roots: Sequence[str] = ()
    """The root elements by which it is known under another ending."""
    counted_in: str = "line"
    """What a message calls a record's number."""
    is_delimited: bool = False
    """Its cells may have spaces around them, and an apostrophe that guards against formulas."""
    is_termbase: bool = False
    """It can't be read as a corpus."""


FORMATS = {
    "tsv": FileFormat([".tsv", ".tab"], text.read, text.write_tsv_pairs, text.write_tsv_senses, is_delimited=True),
    "csv": FileFormat([".csv"], text.read, text.write_csv_pairs, text.write_csv_senses, is_delimited=True),
    "xlsx": FileFormat(
        [".xlsx", ".xlsm"], workbook.read, workbook.write_pairs, workbook.write_senses, counted_in="row"
    ),
    "json": FileFormat([".json"], json_files.read, write_senses=json_files.write_document, counted_in="entry"),
    "jsonl": FileFormat([".jsonl", ".ndjson"], json_files.read, json_files.write_pairs, json_files.write_senses),
    "parquet": FileFormat([".parquet", ".pq"], parquet.read, parquet.write_pairs, counted_in="row"),
    "tmx": FileFormat([".tmx"], tmx.read, tmx.write_pairs, xml_roots=tmx.ROOTS),
    "tbx": FileFormat([".tbx"], tbx.read, write_senses=tbx.write_senses, xml_roots=tbx.ROOTS, is_termbase=True),
    "xliff": FileFormat(
        [".xlf", ".xliff", ".sdlxliff", ".mqxliff", ".mxliff", ".txlf"], xliff.read, xml_roots=xliff.ROOTS
    ),
    "po": FileFormat([".po", ".pot"], gettext.read_po),
    "mo": FileFormat([".mo", ".gmo"], gettext.read_mo, counted_in="entry"),
    # Any other file. It may have one language or two.
    "text": FileFormat([".txt"], text.read, write_senses=text.write_tsv_senses, is_delimited=True),
}
_FOREIGN = {
    ".xls .xlsb .ods .numbers": "Save it as .xlsx or CSV",
    ".sdltm .tmw .mtm": "Export the memory as TMX",
    ".sdltb .mdb": "Export the termbase as TBX or .xlsx",
    ".zip .tar .tgz .7z .rar .sdlppx .sdlrpx .mqxlz .xlz .mqout": "Unpack it, and name the folder",
    ".doc .docx .pdf .rtf .odt": "Export its translation as TMX or XLIFF, or save its table as .xlsx",
}
_ADVICE_FOR_FOREIGN = {suffix: advice for suffixes, advice in _FOREIGN.items() for suffix in suffixes.split()}
_XML_ROOT = re.compile(r"(?s)(?:<!--.*?-->|<[?!][^>]*>|\]>|\s)*+<(?:\w+:)?(\w+)[\s>]")
_HEAD_BYTES = 1 << 14


def _kind_by_ending(path: Path) -> str:
    suffix = ending(path)
    other = "foreign" if suffix in _ADVICE_FOR_FOREIGN else "text"
    return next((kind for kind, file_format in FORMATS.items() if suffix in file_format.endings), other)


def kind_of(path: Path) -> str:
    """Return a file's key in `FORMATS`, or `foreign` for a kind that is known and not read.

    The ending decides, except that XML is known by its root element.
    """
    kind = _kind_by_ending(path)
    if kind == "foreign" or not (kind == "text" or FORMATS[kind].xml_roots) or not path.is_file():
        return kind
    with open_bytes(path) as stream:  # Its ASCII characters are enough, in whichever encoding.
        head = stream.read(_HEAD_BYTES).replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe").decode("latin-1")
    root = _XML_ROOT.match(head)
    if ending(path) == ".xml" and head.lstrip().startswith("<?xml"):
        kind = "tmx"  # If its root is unknown, that reader says so.
    return next((name for name, file_format in FORMATS.items() if root and root[1] in file_format.xml_roots), kind)


def format_of(path: Path) -> FileFormat:
    """Return a file's format, or refuse a foreign file with advice on how to convert it."""
    if (kind := kind_of(path)) == "foreign":
        raise InputError(
            f"{path}: Termloom doesn't read {ending(path)} files. {_ADVICE_FOR_FOREIGN[ending(path)]}."
        )
    return FORMATS[kind]


def place(path: Path, line: int) -> str:
    """Return a record's place for a message, such as `a.tsv, line 3` or `a.xlsx, row 3`."""
    return f"{path}, {FORMATS.get(_kind_by_ending(path), FORMATS['text']).counted_in} {line}"


def read_records(
    path: Path,
    languages: Languages,
    reading: Reading,
    term_columns: Sequence[str] | None = None,
    detailed: bool = False,
) -> Iterator[Record]:
    """Yield the records of a file in any format. `term_columns` are those of a list of terms with no header.

    A record that gives its own languages is turned round if it is the pair in reverse, and gets a reason if it
    is another pair.
    """
    file_format = format_of(path)
    sides = Sides(path, languages, reading, term_columns, file_format.counted_in, detailed)
    opposite = {"source": "target", "target": "source"}
    any_usable = False
    for line, names, cells, reason in file_format.read(sides):
        any_usable = any_usable or not reason
        if len(names) > 2 and not reason and ("source_language" in names or "target_language" in names):
            named = dict(zip(names, cells, strict=False))
            backwards = sides.is_backwards(*(named.get(f"{side}_language", "").strip() for side in SIDES))
            if backwards is None:
                reason = "other_language"
            elif backwards and reading.columns is None:
                names = tuple(opposite.get(name, name) for name in names)
        yield line, names, cells, reason
    if not any_usable or sides.has_other_pair:
        sides.require_pair()
