"""Defines the classes that hold rows in memory."""
from __future__ import annotations

import sys
from collections.abc import AsyncIterator, Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, TypeVar

from . import _native
from ._errors import Reject, reject_of
from ._reading import Reading, Request
from ._types import Input, Options

if TYPE_CHECKING:
    import pandas
    import polars
    import pyarrow

_Self = TypeVar("_Self", bound="Table")
_SHOWN_ROWS = 10
_NOTEBOOK_WIDTH = 1000  # A notebook scrolls, so this only keeps a huge table from swamping it.


def _count_of(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


class Schema(Mapping[str, str]):
    """Maps each column, in order, to its type. The `schema` option and pyarrow.schema both take a Schema."""

    def __init__(self, columns: _native.Handle) -> None:
        self._columns = columns
        self._types = dict(_native.columns(columns))

    @property
    def names(self) -> list[str]:
        return list(self._types)

    def __getitem__(self, name: str) -> str:
        return self._types[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._types)

    def __len__(self) -> int:
        return len(self._types)

    def __repr__(self) -> str:
        return repr(self._types)

    def __reduce__(self) -> tuple[object, ...]:
        return dict, (self._types,)

    def __arrow_c_schema__(self) -> object:
        return _native.arrow_schema(self._columns)


def with_one_dictionary(table: pyarrow.Table) -> pyarrow.Table:
    """Unifies the dictionaries of categories.

    Each batch has a dictionary of its own, and pyarrow can group only by a column with a single dictionary.
    """
    import pyarrow

    return table.unify_dictionaries() if any(map(pyarrow.types.is_dictionary, table.schema.types)) else table


class Conversions:
    """Adds conversions to any class that has an Arrow stream."""

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        raise NotImplementedError

    def to_arrow(self) -> pyarrow.Table:
        import pyarrow

        return with_one_dictionary(pyarrow.table(self))

    def to_pandas(self, **how: Any) -> pandas.DataFrame:
        """Takes the arguments of pyarrow's to_pandas. Integers and bools that have nulls stay exact, as Int64 and boolean."""
        import pandas
        import pyarrow

        table = self.to_arrow()
        exact = {pyarrow.bool_(): "boolean", pyarrow.int32(): "Int32", pyarrow.int64(): "Int64", pyarrow.uint64(): "UInt64"}
        masked = [] if "types_mapper" in how else [at for at, column in enumerate(table.columns) if column.null_count and column.type in exact]
        others = sorted(set(range(table.num_columns)) - set(masked))
        frame: pandas.DataFrame = table.select(others).to_pandas(**{"date_as_object": False, "integer_object_nulls": True, **how})
        if not masked:
            return frame
        rest = table.select(masked).to_pandas(types_mapper=lambda kind: pandas.api.types.pandas_dtype(exact[kind]))
        return pandas.concat([frame, rest], axis=1)[table.column_names]


class _WithViews:
    """Exports strings as views, which is how Polars keeps them.

    Polars would make the views on one thread, and the workers make them in parallel.
    """

    def __init__(self, rows: _native.Handle) -> None:
        self._rows = rows

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return _native.arrow_stream_of_views(self._rows)


class Table(Conversions):
    """Holds a table in memory, which all its consumers share without a copy."""

    _rows: _native.Handle
    _notices: list[str]
    _rejects: list[Reject] | None = None
    _position: str | None = None  # Only an unpickled table keeps its position here.

    def __init__(self, path: Input, options: Options) -> None:
        request = Request(path, options)
        with Reading(request) as reading:
            reading.run(_native.load)
            self._rows, self._notices = loaded_by(reading), list(request.notices)

    @classmethod
    def _holding(cls: type[_Self], rows: _native.Handle, notices: Iterable[str] = ()) -> _Self:
        table = cls.__new__(cls)
        table._rows, table._notices = rows, list(notices)
        return table

    @property
    def schema(self) -> Schema:
        return Schema(_native.slice(self._rows, 0, 0))

    @property
    def num_rows(self) -> int:
        return _native.shape(self._rows)[0]

    @property
    def notices(self) -> list[str]:
        return list(self._notices)

    @property
    def rejects(self) -> list[Reject]:
        if self._rejects is None:
            self._rejects = [reject_of(each) for each in _native.rejects(self._rows)]
        return list(self._rejects)

    @property
    def position(self) -> str:
        """Returns where the read stood after these rows. Another read takes the position as `resume`."""
        return self._position or _native.position(self._rows)

    def __len__(self) -> int:
        return self.num_rows

    def __iter__(self) -> Iterator[Batch]:
        return (Batch._holding(_native.slice(self._rows, index, 1)) for index in range(_native.shape(self._rows)[1]))

    async def __aiter__(self) -> AsyncIterator[Batch]:
        for batch in self:
            yield batch

    def to_polars(self) -> polars.DataFrame:
        import polars

        return polars.DataFrame(_WithViews(self._rows))

    def _title(self) -> str:
        counts = [_count_of(len(self), "row"), _count_of(len(self.schema), "column")]
        if rejects := _native.shape(self._rows)[2] or len(self._rejects or ()):
            counts.append(_count_of(rejects, "reject"))
        return f"millrace.{type(self).__name__}: {', '.join(counts)}"

    def __repr__(self) -> str:
        import shutil

        return f"{self._title()}\n{_native.display_as_text(self._rows, _SHOWN_ROWS, shutil.get_terminal_size().columns)}".rstrip("\n")

    def _repr_html_(self) -> str:
        return f"<p>{self._title()}</p>\n{_native.display_as_html(self._rows, _SHOWN_ROWS, _NOTEBOOK_WIDTH)}"

    def __getstate__(self) -> tuple[object, ...]:
        """pyarrow pickles the rows."""
        return self.to_arrow(), self._notices, self.rejects, self.position

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        rows, self._notices, self._rejects = state[:3]
        self._position = state[3] if len(state) > 3 else None
        loading = _native.open_rows(rows.__arrow_c_stream__())
        while not _native.load(loading):
            _native.wait(loading)
        self._rows = _native.slice(loading, 0, sys.maxsize)

    def __arrow_c_schema__(self) -> object:
        return _native.arrow_schema(self._rows)

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return _native.arrow_stream(self._rows)


class Batch(Table):
    """Holds consecutive rows, with the rejects among them. pyarrow.record_batch takes a Batch too."""

    def __arrow_c_array__(self, requested_schema: object = None) -> tuple[object, object]:
        if _native.shape(self._rows)[1] == 1:
            return self.__arrow_c_schema__(), _native.arrow_array(self._rows)
        # Unpickling may have cut the batch into several.
        joined: tuple[object, object] = self.to_arrow().combine_chunks().to_batches()[0].__arrow_c_array__()
        return joined


def loaded_by(reading: Reading) -> _native.Handle:
    """Returns a handle on the table alone, so that the inputs can be released."""
    assert reading.handle is not None
    return _native.slice(reading.handle, 0, sys.maxsize)
