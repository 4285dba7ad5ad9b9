"""Fast, exact reading and writing of CSV and JSON Lines. Tables go straight into pandas, Polars, pyarrow and DuckDB."""
# A module that takes long to load, and that reading a local file does not need, is imported where it is used.
from __future__ import annotations

import struct
from typing import TYPE_CHECKING

from . import _native
from ._errors import Notice, ParseError, Reject
from ._plans import ScanPlan, merge
from ._reader import Reader
from ._reading import Reading as _Reading
from ._reading import Request as _Request
from ._table import Batch, Schema, Table
from ._table import loaded_by as _loaded_by
from ._types import Input, Options, Progress, SplitPoint, WriteOptions
from ._writing import write_table

if TYPE_CHECKING:
    from typing_extensions import Unpack

__all__ = [
    "Batch", "Notice", "Options", "ParseError", "Progress", "Reader", "Reject", "ScanPlan", "Schema", "SplitPoint", "Table", "WriteOptions",
    "inspect", "merge", "read_batches", "read_table", "read_table_async", "split_points", "write_table",
]
__version__: str = _native.version


def read_table(path: Input, **options: Unpack[Options]) -> Table:
    """Reads the whole table now. A late value that does not fit its inferred type widens the column.

    `path` is a path, a glob, a folder, a URL, a binary file object, a memoryview, or a list of these.
    """
    return Table(path, options)


async def read_table_async(path: Input, **options: Unpack[Options]) -> Table:
    """Works like read_table, without blocking the event loop. Cancelling the call stops the read."""
    request = _Request(path, options)
    with _Reading(request) as reading:
        await reading.run_async(_native.load)
        return Table._holding(_loaded_by(reading), request.notices)


def read_batches(path: Input, **options: Unpack[Options]) -> Reader:
    """Returns a Reader, and reads nothing yet.

    Use the result in `for` or `async for`, or give it to anything that takes an Arrow stream.
    """
    return Reader(path, options)


def inspect(path: Input, **options: Unpack[Options]) -> ScanPlan:
    """Reads every row, keeps none, and returns a plan with the layout, columns and formats that were found."""
    with _Reading(_Request(path, options)) as reading:
        reading.run(_native.inspect)
        assert reading.handle is not None
        return ScanPlan(_native.plan(reading.handle))


def split_points(path: Input, parts: int, **options: Unpack[Options]) -> list[SplitPoint]:
    """Returns `parts + 1` record boundaries. Any two of them make a `byte_range`."""
    if parts < 1:
        raise ValueError("split_points needs at least one part")
    layout = struct.Struct("=QQQ")
    points = bytearray(layout.size * (parts + 1))
    with _Reading(_Request(path, options)) as reading:
        reading.run(lambda reader: _native.split(reader, points))
    return [SplitPoint(*each) for each in layout.iter_unpack(points)]
