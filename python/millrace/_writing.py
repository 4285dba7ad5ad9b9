"""Writing whatever has an Arrow stream."""
from __future__ import annotations

import contextlib
import errno
import io
import os
import posixpath
import sys
import tempfile
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from . import _native
from ._errors import warn
from ._files import name_of, without_secrets
from ._frames import table_of, without_extensions
from ._options import WRITING
from ._reader import Reader
from ._remote import file_system, is_url
from ._table import Table
from ._types import ArrowStream, Output, WriteOptions

if TYPE_CHECKING:
    from typing_extensions import Unpack

# How many times to wait for a cancelled write, which removes its unfinished file as it ends.
_WAITS_AFTER_CANCEL = 3


@contextlib.contextmanager
def _rows_of(data: Any) -> Iterator[object]:
    pandas, pyarrow = sys.modules.get("pandas"), sys.modules.get("pyarrow")
    if isinstance(data, Table):
        yield data._rows
    elif isinstance(data, Reader):
        through = data._pass()
        try:
            yield data._stream(through)
        except BaseException as failure:
            through.reading.cancel()
            raise (through.failure if isinstance(failure, OSError) and through.failure else failure) from None
    elif pandas and isinstance(data, pandas.DataFrame):
        yield without_extensions(table_of(data)).__arrow_c_stream__()
    elif pyarrow and isinstance(data, (pyarrow.Table, pyarrow.RecordBatch, pyarrow.RecordBatchReader)):
        yield without_extensions(data).__arrow_c_stream__()
    elif hasattr(data, "__arrow_c_stream__"):
        yield data.__arrow_c_stream__()
    else:
        raise TypeError(f"cannot write {type(data).__name__}, which has no Arrow stream; write_table takes the data first, and then the path")


def _write(data: ArrowStream, path: str, options: WriteOptions) -> None:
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
    """Messages speak of `name`. Only an OSError keeps the draft's path, since that is the disk which failed."""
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


def _copy(path: str, target: Any) -> None:
    with open(path, "rb") as text:
        while part := text.read(1 << 20):
            taken = target.write(part)
            while isinstance(target, io.RawIOBase) and taken != len(part):  # Only a raw file may take less.
                if not taken:
                    raise BlockingIOError(errno.EAGAIN, f"{name_of(target)} is not in blocking mode, and has no room")
                part = part[taken:]
                taken = target.write(part)


def write_table(data: ArrowStream, path: Output, **options: Unpack[WriteOptions]) -> None:
    """Writes a table, a frame, a query or a reader, in bounded memory. The name chooses the format and the compression.

    A file appears whole, or stays as it was. For a URL or a file object, the text goes through a temporary file.
    """
    name = os.fsdecode(path) if isinstance(path, (str, bytes, os.PathLike)) else None
    if name is not None and not is_url(name):
        return _write(data, name, options)
    if options.get("append"):
        raise ValueError("append takes a local path")
    target: Any = path
    if name is None and not hasattr(target, "write"):
        raise TypeError(f"cannot write to {type(path).__name__}; pass a path, a URL or a binary file")
    store, inside = (None, name_of(path)) if name is None else file_system(name, options.get("storage_options"))
    # A file object that is named for a compression may well do it itself.
    defaults: WriteOptions = {"compression": "automatic" if store else "none", "sync": False}
    with tempfile.TemporaryDirectory() as folder:
        draft = os.path.join(folder, posixpath.basename(inside))
        _write_draft(data, draft, inside if name is None else without_secrets(name), {**defaults, **options})
        if store:
            store.put_file(draft, inside)
        else:
            _copy(draft, target)
