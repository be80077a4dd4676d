"""Versioned Parquet files, written and read a piece at a time. They need only pyarrow."""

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
    """Open a file, and give a function that appends a table to it. Small tables are joined into one row group."""
    pending: list[pa.Table] = []
    with pq.ParquetWriter(path, schema, compression="zstd") as writer:

        def flush() -> None:
            if sum(map(len, pending)):
                writer.write_table(pa.concat_tables(pending).combine_chunks())
            pending.clear()

        def write(table: pa.Table) -> None:
            pending.append(table.cast(schema))
            if sum(map(len, pending)) >= _GROUP_ROWS:
                flush()

        yield write
        flush()


def read_batches(
    path: Path,
    newest_format: int,
    rows: range | None = None,
    columns: list[str] | None = None,
    batch_size: int = 5000,
) -> Iterator[pa.RecordBatch]:
    """Yield all the rows, or those of a range. Refuse a file whose format is above `newest_format`."""
    with pq.ParquetFile(path, pre_buffer=False) as file:
        check_format(int((file.schema_arrow.metadata or {}).get(b"termloom_format", 0)), newest_format, path)
        rows, position = range(file.metadata.num_rows) if rows is None else rows, 0
        for group in range(file.num_row_groups):
            size = file.metadata.row_group(group).num_rows
            if position + size <= rows.start:
                position += size
                continue
            for batch in file.iter_batches(batch_size, [group], columns):
                if position >= rows.stop:
                    return
                yield batch[max(rows.start - position, 0) : rows.stop - position]
                position += len(batch)
