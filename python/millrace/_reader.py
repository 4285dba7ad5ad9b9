"""Defines Reader, which reads rows as they are asked for."""
from __future__ import annotations

import errno
import signal
import threading
from collections.abc import AsyncIterator, Iterator
from typing import TYPE_CHECKING

from . import _native
from ._errors import Reject, reject_of
from ._reading import Reading, Request
from ._table import Batch, Conversions, Schema, Table, with_one_dictionary
from ._types import Input, Options

if TYPE_CHECKING:
    import polars
    import pyarrow

# A follower may never end, so max_errors does not bound its rejects.
_REJECTS_KEPT_BY_A_FOLLOWER = 1000


class Pass:
    """Runs through the batches once. Anyone may look at the first batch, and one consumer may then take all the batches."""

    def __init__(self, request: Request) -> None:
        self._request = request
        self.reading = Reading(request)
        self.rejects: list[Reject] = []
        self._reject_count = 0
        self.failure: BaseException | None = None
        self._columns: _native.Handle | None = None
        self._first: _native.Handle | bool = False
        self._claimed = threading.Lock()
        self._ended = False

    def close(self) -> None:
        self.reading.close()
        ended, self._ended = self._ended, True
        if self._reject_count and not ended:  # The library counts the rejects only at the end.
            self._request.tell(f"{self._request.sources[0].name}: {self._reject_count} rejected before the reading stopped")

    def columns(self) -> _native.Handle:
        if self._columns is None:
            self._first = self._step()
        assert self._columns is not None
        return self._columns

    def check_unclaimed(self) -> None:
        if self._claimed.locked():
            self._refuse()

    def claim(self) -> None:
        if not self._claimed.acquire(blocking=False):
            self._refuse()

    def next(self) -> _native.Handle | None:
        return self.deliver(self._first or self._step())

    async def next_async(self) -> _native.Handle | None:
        return self.deliver(self._first or self._seen(await self.reading.run_async(_native.next)))

    def deliver(self, batch: _native.Handle | bool) -> _native.Handle | None:
        self._first = batch is True  # The end is given again to whoever asks again.
        if isinstance(batch, bool):
            self._ended = True
            self.close()
            return None
        found = _native.rejects(batch)
        self._reject_count += len(found)
        self.rejects += map(reject_of, found)
        if self._request.options.get("follow"):
            del self.rejects[:-_REJECTS_KEPT_BY_A_FOLLOWER]
        return batch

    def with_first_columns(self, batch: _native.Handle | None) -> _native.Handle | None:
        """Refuses a batch whose columns have changed. A consumer that has been given a schema assumes that every batch has that schema."""
        if batch is not None and self._request.options.get("allow_schema_change") and _native.columns(batch) != _native.columns(self.columns()):
            raise ValueError(f"{self._request.sources[0].name}: the schema has changed, and an Arrow stream has only one; iterate over the batches, or use read_table")
        return batch

    def _step(self) -> _native.Handle | bool:
        return self._seen(self.reading.run(_native.next))

    def _seen(self, batch: _native.Handle | bool) -> _native.Handle | bool:
        if self._columns is None:
            self._columns = _native.slice(Table(bytearray(), {})._rows if isinstance(batch, bool) else batch, 0, 0)
        return batch

    def _refuse(self) -> None:
        name = next(each.name for each in self._request.sources if each.is_stream())
        raise ValueError(f"{name} has been read already, and a stream cannot go back; read_table keeps the rows")


class _Pull:
    """Implements Python's side of a live stream. DuckDB opens streams that it never reads, so the first pull claims the pass."""

    def __init__(self, reader: Reader, through: Pass) -> None:
        self._reader: Reader | None = reader
        self._pass = through

    def release(self) -> None:
        if self._reader is None or self._pass is not self._reader._only_pass:
            self._pass.close()

    def __call__(self, taken: _native.Handle | None) -> object:
        try:
            if self._reader is not None:
                self._reader._claim(self._pass)
                self._reader = None
            return self._pass.with_first_columns(self._pass.next() if taken is None else self._pass.deliver(taken))
        except Exception as failure:
            self._pass.failure = failure
            code = errno.EIO if isinstance(failure, OSError) else errno.ENOMEM if isinstance(failure, MemoryError) else errno.EINVAL
            return code, str(failure).replace("\0", r"\0").encode(errors="backslashreplace").decode()


class Reader(Conversions):
    """Reads the input anew, in bounded memory, for each consumer. A pipe serves only one consumer."""

    def __init__(self, path: Input, options: Options) -> None:
        self._request = Request(path, options)
        self._only_pass: Pass | None = None
        self._rejects: list[Reject] = []

    @property
    def schema(self) -> Schema:
        """Returns the columns and their types. This reads the start of the input, which a pipe keeps for its consumer."""
        return Schema(self._pass().columns())

    @property
    def notices(self) -> list[str]:
        """Returns all the notices so far. The counts of rejects and of empty rows come when a read has ended."""
        return list(self._request.notices)

    @property
    def rejects(self) -> list[Reject]:
        """Returns the rejects of the latest read so far. With `follow`, only the last 1,000 are kept."""
        return list(self._rejects)

    def __iter__(self) -> Iterator[Batch]:
        through = self._claim(self._pass())
        try:
            while (batch := through.next()) is not None:
                yield Batch._holding(batch)
        finally:
            through.close()

    async def __aiter__(self) -> AsyncIterator[Batch]:
        through = self._claim(self._pass())
        try:
            while (batch := await through.next_async()) is not None:
                yield Batch._holding(batch)
        finally:
            through.close()

    def to_arrow(self) -> pyarrow.Table:
        import pyarrow

        batches = [pyarrow.record_batch(each) for each in self]
        return with_one_dictionary(pyarrow.Table.from_batches(batches)) if batches else pyarrow.table({})

    def to_polars(self) -> polars.DataFrame:
        import polars

        through = self._pass()
        try:
            return polars.DataFrame(_StreamOf(self, through))
        except Exception as failure:
            raise through.failure or failure from None

    def __repr__(self) -> str:
        names = [repr(each.name) for each in self._request.sources]
        return f"millrace.Reader of {', '.join(names[:3])}" + (f" and {len(names) - 3:,} more" if len(names) > 3 else "")

    def __getstate__(self) -> dict[str, object]:
        """The copy has the inputs and the options, and reads for itself."""
        if any(each.is_stream() for each in self._request.sources):
            raise TypeError(f"cannot pickle a {self!r}, which can be read only once; read_table keeps the rows")
        return self.__dict__

    def __arrow_c_schema__(self) -> object:
        return _native.arrow_schema(self._pass().columns())

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._stream(self._pass())

    def _stream(self, through: Pass) -> object:
        through.check_unclaimed()
        columns = through.columns()
        may_stall = self._request.options.get("follow") or any(each.may_block or each.is_stream() for each in self._request.sources)
        if may_stall and signal.getsignal(signal.SIGINT) is signal.default_int_handler:
            _native.watch_interrupts()
        # These options need Python for every batch.
        direct = None if self._request.options.get("on_progress") or self._request.options.get("allow_schema_change") else through.reading.handle
        return _native.live_stream(columns, direct, _Pull(self, through))

    def _pass(self) -> Pass:
        if self._only_pass is None and any(each.is_stream() for each in self._request.sources):
            self._only_pass = Pass(self._request)
        return self._only_pass or Pass(self._request)

    def _claim(self, through: Pass) -> Pass:
        through.claim()
        self._rejects = through.rejects
        return through


class _StreamOf:
    """Offers the stream of one pass, so that the pass's failure can be raised as the original exception."""

    def __init__(self, reader: Reader, through: Pass) -> None:
        self._reader, self._pass = reader, through

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._reader._stream(self._pass)
