"""Writes anything that has an Arrow stream."""
from __future__ import annotations

import contextlib
import os
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from . import _native
from ._errors import warn
from ._frames import as_arrow, without_extensions
from ._options import WRITING
from ._output import OutputFile
from ._parquet import is_parquet, write_parquet
from ._reader import Reader
from ._table import Table
from ._targets import local_draft
from ._types import ArrowStream, Output, WriteOptions
from ._urls import local_path

if TYPE_CHECKING:
    from typing_extensions import Unpack

# A cancelled write is waited for this many times, since it removes its unfinished file as it ends.
_WAITS_AFTER_CANCEL = 3


@contextlib.contextmanager
def _rows_of(data: Any) -> Iterator[object]:
    pyarrow = sys.modules.get("pyarrow")
    if isinstance(data, Table):
        yield data._rows
    elif isinstance(data, Reader):
        through = data._pass()
        try:
            yield data._stream(through)
        except BaseException as failure:
            through.reading.cancel()
            raise (through.failure if isinstance(failure, OSError) and through.failure else failure) from None
    elif pyarrow and isinstance(data, (pyarrow.Table, pyarrow.RecordBatch, pyarrow.RecordBatchReader)):
        yield without_extensions(data).__arrow_c_stream__()
    else:
        yield data.__arrow_c_stream__()


def _write(data: ArrowStream, path: str, options: WriteOptions) -> None:
    if is_parquet(path, options):
        WRITING.texts({**options, "format": None})
        return write_parquet(data, path, options)
    texts, target = WRITING.texts(options), os.fsencode(path)
    writer = None
    try:
        with _rows_of(data) as rows:
            writer = _native.open_rows(rows)
            WRITING.apply(texts, writer)
            while not _native.write(writer, target):
                _native.wait(writer)
        while (notice := _native.next_notice(writer)) is not None:
            (options.get("on_notice") or warn)(notice)
    except BaseException:
        if writer is not None:
            _stop(writer, target)
        raise
    finally:
        if writer is not None:
            _native.close(writer)


def _write_draft(data: ArrowStream, draft: str, name: str, options: WriteOptions) -> None:
    """Writes to `draft`, with messages that speak of `name`.

    Only an OSError keeps the draft's path, since that is the disk which failed.
    """
    tell = options.get("on_notice") or warn
    try:
        _write(data, draft, {**options, "on_notice": lambda notice: tell(notice.replace(draft, name))})
    except ValueError as refusal:
        refusal.args = tuple(each.replace(draft, name) if isinstance(each, str) else each for each in refusal.args)
        raise


def _stop(writer: _native.Handle, target: bytes) -> None:
    _native.cancel(writer)
    with contextlib.suppress(OSError, ValueError):
        for _ in range(_WAITS_AFTER_CANCEL):
            if not _native.write(writer, target):
                _native.wait(writer)


def write_table(data: ArrowStream, path: Output, **options: Unpack[WriteOptions]) -> None:
    """Writes a table, a frame, a query or a reader, in bounded memory. The name chooses the format and the compression.

    Parquet is encoded by pyarrow. A file appears whole, or stays as it was. For a URL or a file object, the text goes through a temporary file.
    """
    data = as_arrow(data)
    name = os.fsdecode(path) if isinstance(path, (str, bytes, os.PathLike)) else None
    with contextlib.nullcontext() if name is None else OutputFile(name, options.get("storage_options")).left_out():
        _write_anywhere(data, path, name, options)


def _write_anywhere(data: ArrowStream, path: Output, name: str | None, options: WriteOptions) -> None:
    if name is not None and (local := local_path(name)) is not None:
        return _write(data, local, options)
    if options.get("append"):
        raise ValueError("append takes a local path")
    with local_draft(path if name is None else name, options.get("storage_options")) as (draft, shown):
        # A file object that is named for a compression may well compress the data itself.
        defaults: WriteOptions = {"compression": "automatic" if name or is_parquet(draft, options) else "none", "sync": False}
        _write_draft(data, draft, shown, {**defaults, **options})
