"""Versioned Parquet files, written and read a piece at a time. They need pyarrow alone."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from termloom_data.errors import check_format

Write = Callable[[pa.Table], None]
_GROUP_ROWS = 50_000


@contextmanager
def table_writer(path: Path, schema: pa.Schema) -> Iterator[Write]:
    held: list[pa.Table] = []
    with pq.ParquetWriter(path, schema, compression="zstd") as writer:

        def flush() -> None:
            if sum(map(len, held)):
                writer.write_table(pa.concat_tables(held).combine_chunks())
            held.clear()

        def write(table: pa.Table) -> None:
            held.append(table.cast(schema))
            if sum(map(len, held)) >= _GROUP_ROWS:
                flush()

        yield write
        flush()


def read_batches(
    path: Path, known: int, rows: range | None = None, columns: list[str] | None = None, at_once: int = 5000
) -> Iterator[pa.RecordBatch]:
    """All the rows, or those of a range. `known` is the newest format that can be read."""
    with pq.ParquetFile(path, pre_buffer=False) as file:
        check_format(int((file.schema_arrow.metadata or {}).get(b"termloom_format", 0)), known, path)
        rows, at = range(file.metadata.num_rows) if rows is None else rows, 0
        for group in range(file.num_row_groups):
            size = file.metadata.row_group(group).num_rows
            if at + size <= rows.start:
                at += size
                continue
            for batch in file.iter_batches(at_once, [group], columns):
                if at >= rows.stop:
                    return
                yield batch[max(rows.start - at, 0) : rows.stop - at]
                at += len(batch)
