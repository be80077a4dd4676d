"""Writing corpora and glossaries. The ending of the file's name says in which format."""

import json
import logging
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict
from itertools import chain, islice
from pathlib import Path
from typing import TypeVar

from termloom_data.errors import InputError
from termloom_data.files import json_line
from termloom_data.formats.documents.tmx import write_tmx
from termloom_data.formats.io.compression import ending, writing, writing_text
from termloom_data.formats.io.xml import fits_xml
from termloom_data.formats.kinds import CSV_FORMAT
from termloom_data.formats.tables.delimited import quoted, tab_quoted
from termloom_data.formats.tables.formula_guard import guarded, tsv_line
from termloom_data.formats.tables.header import SIDES
from termloom_data.formats.tables.workbook import write_workbook
from termloom_data.formats.termbases.reader import BRIEF_COLUMNS, COLUMNS
from termloom_data.formats.termbases.tbx import write_tbx
from termloom_data.glossary.entries import GLOSSARY_FORMAT, Sense
from termloom_data.text.normalisation import one_line

log = logging.getLogger("termloom")
Pairs = Iterable[tuple[str, str]]
Tags = tuple[str, str]
"""The two languages, as the file is to name them."""
T = TypeVar("T")
_GROUP = 50_000


def _write(path: Path, lines: Iterable[str], end: str = "\n") -> None:
    with writing_text(path) as file:
        file.writelines(line + end for line in lines)


def _write_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """For a spreadsheet: Excel needs the mark to take the file for UTF-8."""
    lines = (",".join(quoted(guarded(str(cell))) for cell in row) for row in rows)
    _write(path, chain(["\ufeff" + ",".join(map(quoted, header))], lines), "\r\n")


def _noting(path: Path, items: Iterable[T], changes: Callable[[T], bool], what: str) -> Iterator[T]:
    changed = 0
    for item in items:
        changed += changes(item)
        yield item
    if changed:
        log.warning("%s: %s in %d rows became spaces. A .jsonl file keeps them.", path, what, changed)


def _flat(text: str) -> str:
    return one_line(text).replace("\t", " ")


def _pairs_as_tsv(path: Path, pairs: Pairs, tags: Tags) -> None:
    noted = _noting(path, pairs, lambda pair: pair != tuple(map(_flat, pair)), "tabs or line breaks")
    _write(path, ("\t".join(tab_quoted(_flat(text).strip()) for text in pair) for pair in chain([SIDES], noted)))


def _pairs_as_tmx(path: Path, pairs: Pairs, tags: Tags) -> None:
    write_tmx(path, _noting(path, pairs, lambda pair: not fits_xml("".join(pair)), "control characters"), tags)


def _pairs_as_parquet(path: Path, pairs: Pairs, tags: Tags) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    schema, remaining = pa.schema(dict.fromkeys(SIDES, pa.string())), iter(pairs)
    with writing(path) as file, pq.ParquetWriter(file, schema) as writer:
        while group := list(islice(remaining, _GROUP)):
            writer.write_table(pa.table(list(map(list, zip(*group, strict=True))), schema=schema))


def _pair_line(pair: tuple[str, str]) -> str:
    return json_line({"source": pair[0], "target": pair[1]})


_CORPUS: dict[str, Callable[[Path, Pairs, Tags], None]] = {
    ".tsv": _pairs_as_tsv,
    ".jsonl": lambda path, pairs, _: _write(path, map(_pair_line, pairs)),
    ".tmx": _pairs_as_tmx,
    ".xlsx": lambda path, pairs, tags: write_workbook(path, "Pairs", tags, pairs),
    ".csv": lambda path, pairs, _: _write_csv(path, (*SIDES, "format"), ((*own, CSV_FORMAT) for own in pairs)),
    ".parquet": _pairs_as_parquet,
}


def _table(senses: Sequence[Sense]) -> tuple[list[str], Iterator[list[object]]]:
    columns = COLUMNS if any(sense.pos or sense.note for sense in senses) else BRIEF_COLUMNS
    return [*columns, "format"], ([*(getattr(own, name) for name in columns), GLOSSARY_FORMAT] for own in senses)


def write_glossary(path: Path, senses: Sequence[Sense]) -> None:
    header, rows = _table(senses)
    _write(path, chain([tsv_line(header)], map(tsv_line, rows)))


def _objects(senses: Sequence[Sense]) -> list[dict[str, object]]:
    return [asdict(sense) | {"format": GLOSSARY_FORMAT} for sense in senses]


def _senses_as_tbx(path: Path, senses: Sequence[Sense], tags: Tags) -> None:
    def changes(sense: Sense) -> bool:
        return not fits_xml("".join(map(str, vars(sense).values())))

    write_tbx(path, _noting(path, senses, changes, "control characters"), tags)


_GLOSSARY: dict[str, Callable[[Path, Sequence[Sense], Tags], None]] = {
    ".tsv": lambda path, senses, _: write_glossary(path, senses),
    ".xlsx": lambda path, senses, _: write_workbook(path, "Glossary", *_table(senses)),
    ".tbx": _senses_as_tbx,
    ".csv": lambda path, senses, _: _write_csv(path, *_table(senses)),
    ".json": lambda path, senses, _: _write(path, [json.dumps(_objects(senses), ensure_ascii=False, indent=2)]),
    ".jsonl": lambda path, senses, _: _write(path, map(json_line, _objects(senses))),
    ".txt": lambda path, senses, _: write_glossary(path, senses),
}


def _writer(path: Path, writers: Mapping[str, T]) -> T:
    if ending(path) not in writers:
        raise InputError(f"{path}: its ending is no format that can be written. Use {', '.join(writers)}.")
    return writers[ending(path)]


def _tags(tags: Tags) -> Tags:
    """XML wants `de-DE` where a user may write `de_DE`."""
    source, target = (tag.partition("@")[0].replace("_", "-") for tag in tags)
    return source, target


def corpus_writer(path: Path, tags: Tags) -> Callable[[Pairs], None]:
    """An unknown ending is refused now, before the work."""
    write = _writer(path, _CORPUS)
    return lambda pairs: write(path, pairs, _tags(tags))


def glossary_writer(path: Path, tags: Tags) -> Callable[[Sequence[Sense]], None]:
    write = _writer(path, _GLOSSARY)
    return lambda senses: write(path, senses, _tags(tags))
