"""Fast, exact CSV reading. What these functions give goes straight into pyarrow, Polars and DuckDB."""
from __future__ import annotations

import itertools
import struct
import threading
import warnings
from typing import TYPE_CHECKING, NamedTuple

from . import _native
from ._errors import Notice, ParseError
from ._options import Options, SplitPoint, StrPath, open_reader

if TYPE_CHECKING:
    from typing_extensions import Unpack

__all__ = ["Notice", "Options", "ParseError", "Reader", "Reject", "SplitPoint", "Table", "read_batches", "read_table", "split_points"]
__version__: str = _native.version


class Reject(NamedTuple):
    """A bad row or value that on_error let pass."""

    line: int
    field: int
    offset: int
    raw: str
    message: str


class Reader:
    """A file that is read anew, in bounded memory, for each consumer that asks for its stream."""

    def __init__(self, path: StrPath, options: Options) -> None:
        self._reader = open_reader(path, options)
        self._lock = threading.RLock()
        self._notices: list[str] = []

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        with self._lock:
            stream = _native.export(self._reader)
            self._warn()
            return stream

    @property
    def notices(self) -> list[str]:
        """All so far. The counts of rejects and of empty rows come when a read has ended."""
        with self._lock:
            self._warn()
            return list(self._notices)

    def _warn(self) -> None:
        while (notice := _native.next_notice(self._reader)) is not None:
            if notice not in self._notices:
                self._notices.append(notice)
                warnings.warn(notice, Notice, stacklevel=4)


class Table(Reader):
    """A table in memory, which all its consumers share without a copy."""

    def __init__(self, path: StrPath, options: Options) -> None:
        super().__init__(path, options)
        _native.load(self._reader)
        self._warn()

    @property
    def rejects(self) -> list[Reject]:
        with self._lock:
            found = (_native.reject(self._reader, index) for index in itertools.count())
            return [Reject(*each) for each in itertools.takewhile(bool, found) if each]


def read_table(path: StrPath, **options: Unpack[Options]) -> Table:
    """Reads the whole table now. A late value that does not fit its inferred type widens the column."""
    return Table(path, options)


def read_batches(path: StrPath, **options: Unpack[Options]) -> Reader:
    """Reads nothing yet. A fault after the first batch is raised by the consumer, with our message."""
    return Reader(path, options)


def split_points(path: StrPath, parts: int, **options: Unpack[Options]) -> list[SplitPoint]:
    """`parts + 1` record boundaries. Any two make a `byte_range`."""
    if parts < 1:
        raise ValueError("split_points needs at least one part")
    layout = struct.Struct("=QQQ")
    points = bytearray(layout.size * (parts + 1))
    _native.split(open_reader(path, options), points)
    return [SplitPoint(*each) for each in layout.iter_unpack(points)]
