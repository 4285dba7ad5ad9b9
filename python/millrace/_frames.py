"""Prepares pandas and pyarrow objects for writing."""
from __future__ import annotations

import sys
from typing import Any

from ._types import ArrowStream

_NOT_AS_STORED = ("pandas.period", "pandas.interval")
_ROWS_AT_ONCE = 1 << 16
_NAME_OF_A_LONE_COLUMN = "column_1"


def _holds_data(level: Any) -> bool:
    """Returns whether an index level holds data.

    Unnamed integers are pandas' row numbers, and the index of an empty frame may be anything.
    """
    return level.name is not None or level.inferred_type not in ("integer", "empty")


def _table_of(frame: Any) -> Any:
    """Converts a pandas frame and its index.

    Left to itself, pyarrow goes by the kind of index: it drops any range, and adds any other index as the last columns.
    """
    import pandas
    import pyarrow

    added = []
    for at in range(frame.index.nlevels):
        level = frame.index.get_level_values(at)
        if level.name is not None and level.name in frame.columns:
            if not level.astype(object).equals(pandas.Index(frame[level.name], dtype=object)):
                raise ValueError(
                    f"the index and a column are both named {level.name!r}, and differ; rename the index with rename_axis, or drop it with reset_index(drop=True)"
                )
        elif _holds_data(level):
            added.append(at)
    if added:
        kept = frame.droplevel([at for at in range(frame.index.nlevels) if at not in added]) if len(added) < frame.index.nlevels else frame
        if kept.index.nlevels == 1 and kept.index.inferred_type.startswith("mixed"):  # A last row "All" makes the index mixed.
            kept = kept.set_axis(kept.index.map(str))
        frame = kept.set_axis([str(label) for label in kept.columns], axis=1).reset_index()
    return pyarrow.Table.from_pandas(frame.reset_index(drop=True))


def as_arrow(data: Any) -> ArrowStream:
    """Returns the same rows, keeping what an Arrow stream would lose: an index, and the name of a lone column."""
    pandas, pyarrow = sys.modules.get("pandas"), sys.modules.get("pyarrow")
    if pandas and isinstance(data, pandas.Index):
        data = data.to_frame(index=False) if data.nlevels > 1 else pandas.Series(data)
    if pandas and isinstance(data, pandas.Series):
        data = data.to_frame(_NAME_OF_A_LONE_COLUMN if data.name is None else data.name)
    if pandas and isinstance(data, pandas.DataFrame):
        data = _table_of(data)
    elif pyarrow and isinstance(data, (pyarrow.Array, pyarrow.ChunkedArray)):
        data = pyarrow.chunked_array(data) if pyarrow.types.is_struct(data.type) else pyarrow.table({_NAME_OF_A_LONE_COLUMN: data})
    if not hasattr(data, "__arrow_c_stream__"):
        raise TypeError(f"cannot write {type(data).__name__}, which has no Arrow stream; write_table takes the data first, and then the path")
    rows: ArrowStream = data
    return rows


def _is_not_as_stored(kind: Any) -> bool:
    import pyarrow

    return getattr(kind.value_type if pyarrow.types.is_dictionary(kind) else kind, "extension_name", None) in _NOT_AS_STORED


def _as_text(column: Any) -> Any:
    import pyarrow

    if pyarrow.types.is_dictionary(column.type):
        return _as_text(column.dictionary).take(column.indices)
    values = column.type.to_pandas_dtype().__from_arrow__(column)
    return pyarrow.array([None if is_null else str(each) for each, is_null in zip(values, values.isna())], pyarrow.string())


def without_extensions(rows: Any) -> Any:
    """Converts to text the columns of periods and intervals, which the library refuses: only pandas knows what they mean."""
    import pyarrow

    converted = {at for at, field in enumerate(rows.schema) if _is_not_as_stored(field.type)}
    if not converted:
        return rows
    schema = pyarrow.schema(pyarrow.field(field.name, pyarrow.string()) if at in converted else field for at, field in enumerate(rows.schema))
    batches = (
        pyarrow.record_batch([_as_text(column) if at in converted else column for at, column in enumerate(batch.columns)], schema=schema)
        for batch in (rows.to_batches(_ROWS_AT_ONCE) if isinstance(rows, pyarrow.Table) else pyarrow.RecordBatchReader.from_stream(rows))
    )
    return pyarrow.RecordBatchReader.from_batches(schema, batches)
