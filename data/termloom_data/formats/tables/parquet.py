"""Parquet files."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from termloom_data.errors import AmbiguousInputError, InputError
from termloom_data.formats.io.compression import check_growth, open_seekable, writing
from termloom_data.formats.segment import SIDES, Pairs, Record, Tags
from termloom_data.formats.sides import Sides
from termloom_data.formats.tables.objects import NESTED, ObjectReader

_ROWS_READ_AT_ONCE = 256
_ROWS_IN_A_GROUP = 50_000


def read(sides: Sides) -> Iterator[Record]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    objects, path, unpacked, rows_read = ObjectReader(sides), sides.path, 0, 0
    with open_seekable(path) as file:
        size = file.seek(0, 2)
        try:
            table = pq.ParquetFile(file)
            groups = map(table.metadata.row_group, range(table.num_row_groups))
            check_growth(path, size, sum(group.total_byte_size for group in groups))
            columns = {  # From each field to the top-level column that holds it.
                field.name: column.name
                for column in table.schema_arrow
                for field in (
                    column.type if column.name in NESTED and pa.types.is_struct(column.type) else [column]
                )
            }
            if not (names := objects.meanings(tuple(columns))):
                if objects.has_other_languages(columns):
                    raise sides.mismatch(path, f"its columns are {', '.join(columns)}")
                raise AmbiguousInputError.by("columns", f"{path}: its columns are {', '.join(columns)}.")
            used = [
                column for index, column in enumerate(columns.values()) if names[index] or sides.reading.columns
            ]
            for batch in table.iter_batches(_ROWS_READ_AT_ONCE, columns=list(dict.fromkeys(used))):
                check_growth(path, size, unpacked := unpacked + batch.nbytes)
                for number, entry in enumerate(batch.to_pylist(), rows_read + 1):
                    yield from objects.records(number, entry)
                rows_read += len(batch)
        except (pa.ArrowException, OSError, UnicodeError) as error:
            cause = str(error).partition("\n")[0]
            raise InputError(f"{path}: this is not readable Parquet ({cause}). Copy or write it again.") from None


def write_pairs(path: Path, pairs: Pairs, tags: Tags) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    schema, remaining = pa.schema(dict.fromkeys(SIDES, pa.string())), iter(pairs)
    with writing(path) as file, pq.ParquetWriter(file, schema) as writer:
        while group := list(islice(remaining, _ROWS_IN_A_GROUP)):
            writer.write_table(pa.table(list(map(list, zip(*group, strict=True))), schema=schema))
