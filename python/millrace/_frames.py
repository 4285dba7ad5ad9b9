"""What pandas and pyarrow hold in their own way, made ready for writing."""
from __future__ import annotations

from typing import Any

_NOT_AS_STORED = ("pandas.period", "pandas.interval", "arrow.bool8")
_ROWS_AT_ONCE = 1 << 16


def table_of(frame: Any) -> Any:
    """Left to itself, pandas goes by the kind of index: it drops any range, and adds all else as a column."""
    import pandas
    import pyarrow

    named = [name for name in frame.index.names if name is not None]
    for name in named:
        if name in frame.columns and not frame.index.get_level_values(name).astype(object).equals(pandas.Index(frame[name], dtype=object)):
            raise ValueError(f"the index and a column are both named {name!r}, and differ; rename the index with rename_axis, or drop it with reset_index(drop=True)")
    added = [name for name in named if name not in frame.columns]
    return pyarrow.Table.from_pandas((frame.reset_index(added) if added else frame).reset_index(drop=True))


def _decoded(kind: Any) -> Any:
    import pyarrow

    return kind.value_type if pyarrow.types.is_dictionary(kind) else kind


def _extension_in(field: Any) -> str | None:
    """The first type in it, at any depth, whose storage is not its meaning. One that is not registered is only metadata."""
    kind = _decoded(field.type)
    name = getattr(kind, "extension_name", None) or (field.metadata or {}).get(b"ARROW:extension:name", b"").decode(errors="replace")
    if name in _NOT_AS_STORED:
        return str(name)
    kind = getattr(kind, "storage_type", kind)
    return next(filter(None, (_extension_in(kind.field(at)) for at in range(kind.num_fields))), None)


def _as_meant(column: Any) -> Any:
    import pyarrow

    if pyarrow.types.is_dictionary(column.type):
        return _as_meant(column.dictionary).take(column.indices)
    if column.type.extension_name == "arrow.bool8":
        return column.storage.cast(pyarrow.bool_())
    values = column.type.to_pandas_dtype().__from_arrow__(column)
    return pyarrow.array([None if is_null else str(each) for each, is_null in zip(values, values.isna())], pyarrow.string())


def without_extensions(rows: Any) -> Any:
    """The library reads an extension type as its storage: a period would be its ordinal, and a truth value 0 or 1."""
    import pyarrow

    schema, converted = rows.schema, []
    for at, field in enumerate(rows.schema):
        if name := _extension_in(field):
            if getattr(_decoded(field.type), "extension_name", None) != name:
                raise ValueError(f"cannot write column {field.name!r}, which holds {name} nested or unregistered; convert those values to text first")
            schema = schema.set(at, pyarrow.field(field.name, pyarrow.bool_() if name == "arrow.bool8" else pyarrow.string()))
            converted.append(at)
    if not converted:
        return rows
    batches = (
        pyarrow.record_batch([_as_meant(column) if at in converted else column for at, column in enumerate(batch.columns)], schema=schema)
        for batch in (rows.to_batches(_ROWS_AT_ONCE) if isinstance(rows, pyarrow.Table) else pyarrow.RecordBatchReader.from_stream(rows))
    )
    return pyarrow.RecordBatchReader.from_batches(schema, batches)
