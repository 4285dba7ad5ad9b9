"""Writes Parquet, which pyarrow encodes."""
from __future__ import annotations

import posixpath
from collections.abc import Iterable, Iterator
from typing import Any

from ._reader import Reader
from ._targets import whole_or_not_at_all
from ._types import ArrowStream, WriteOptions

# A row group is held in memory until it is full. Readers do best with groups of about this many rows, or bytes.
_GROUP_ROWS = 1 << 20
_GROUP_BYTES = 128 << 20
_CODECS = {"automatic": "snappy", "none": "none", "gzip": "gzip", "zstd": "zstd"}
_OPTIONS = ("format", "compression", "level", "flatten", "sync", "on_notice", "storage_options")


def is_parquet(name: str, options: WriteOptions) -> bool:
    chosen = options.get("format") or "automatic"
    return chosen == "parquet" or (chosen == "automatic" and posixpath.splitext(name)[1].lower() in (".parquet", ".pq"))


def _batches_of(data: ArrowStream) -> Iterator[Any]:
    """Yields at least one batch, so that there is a schema."""
    import pyarrow

    schema = None
    # A reader's own iteration raises its own errors, which Arrow's interface would reduce to text.
    stream: Any = map(pyarrow.record_batch, data) if isinstance(data, Reader) else pyarrow.RecordBatchReader.from_stream(data)
    for batch in stream:
        if schema is not None and batch.schema != schema:
            raise ValueError("the schema has changed, and a Parquet file has only one; set infer_from_all_rows, or use read_table")
        schema = batch.schema
        yield batch
    if schema is None:
        yield pyarrow.RecordBatch.from_pylist([], getattr(stream, "schema", None))


def _row_groups(batches: Iterable[Any]) -> Iterator[Any]:
    """Joins small batches and cuts large batches, without a copy."""
    import pyarrow

    held: list[Any] = []
    rows, size = 0, 0.0
    for batch in batches:
        row_bytes = max(batch.nbytes, 1) / max(batch.num_rows, 1)
        while (room := max(min(_GROUP_ROWS - rows, int((_GROUP_BYTES - size) / row_bytes)), 1)) <= batch.num_rows:
            yield pyarrow.Table.from_batches([*held, batch.slice(0, room)])
            batch, held, rows, size = batch.slice(room), [], 0, 0.0
        held.append(batch)
        rows, size = rows + batch.num_rows, size + batch.num_rows * row_bytes
    yield pyarrow.Table.from_batches(held)


def _writable(kind: Any) -> Any:
    """Returns a type that pyarrow can write.

    pyarrow cannot write a dictionary of string views, which is what Polars makes of a categorical.
    """
    import pyarrow

    if pyarrow.types.is_dictionary(kind) and kind.value_type == pyarrow.string_view():
        return pyarrow.dictionary(kind.index_type, pyarrow.large_string(), kind.ordered)
    if pyarrow.types.is_struct(kind):
        return pyarrow.struct([each.with_type(_writable(each.type)) for each in kind])
    return pyarrow.large_list(kind.value_field.with_type(_writable(kind.value_type))) if pyarrow.types.is_large_list(kind) else kind


def _flat(group: Any) -> Any:
    import pyarrow

    while any(map(pyarrow.types.is_struct, group.schema.types)):
        group = group.flatten()
    if len(set(names := group.column_names)) != len(names):
        raise ValueError(f"cannot flatten, since two columns would be named {next(name for name in names if names.count(name) > 1)!r}")
    return group


def write_parquet(data: ArrowStream, path: str, options: WriteOptions) -> None:
    try:
        import pyarrow.parquet
    except ImportError as missing:
        raise ImportError("writing Parquet needs the package pyarrow") from missing
    if wrong := next((name for name, value in options.items() if name not in _OPTIONS and value is not None and (name, value) != ("append", False)), None):
        raise ValueError(f"{wrong} is for CSV and JSON Lines, and this file is written as Parquet")
    if (codec := _CODECS.get(options.get("compression") or "automatic")) is None:
        raise ValueError(f"Parquet's compression is one of {', '.join(_CODECS)}")

    groups = _row_groups(_batches_of(data))
    if options.get("flatten"):
        groups = map(_flat, groups)
    with whole_or_not_at_all(path, options.get("sync") is not False) as file:
        group = next(groups)
        schema = pyarrow.schema([each.with_type(_writable(each.type)) for each in group.schema], group.schema.metadata)
        with pyarrow.parquet.ParquetWriter(file, schema, compression=codec, compression_level=options.get("level")) as writer:
            while group is not None:
                if group.num_rows:
                    writer.write_table(group if group.schema == schema else group.cast(schema), row_group_size=group.num_rows)
                del group  # This frees the group before the next group is read.
                group = next(groups, None)
