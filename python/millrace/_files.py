"""Reading Python's file objects."""
from __future__ import annotations

import errno
import io
import os
import re
import selectors
import threading
from concurrent.futures import Future
from typing import Any

from ._serving import Served, in_helper_thread
from ._types import UNKNOWN_SIZE

_PATIENCE_SECONDS = 0.05


def without_secrets(name: str) -> str:
    """A web address may hold them in its user and its query."""
    return re.sub(r"(?<=//)[^/]*@|\?.*", "", name) if re.match("https?://", name, re.I) else name


def name_of(file: Any) -> str:
    """fsspec's files have a path, and those of bz2, lzma and gzip may have only the name of the file beneath."""
    for name in (getattr(file, "name", None), getattr(file, "path", None)):
        if name and isinstance(name, (str, bytes, os.PathLike)):
            return without_secrets(os.fsdecode(name))
    for beneath in (getattr(file, "fileobj", None), getattr(file, "_fp", None)):
        if beneath is not None:
            return name_of(beneath)
    return "(file object)"


def can_seek(file: Any) -> bool:
    try:
        # A GzipFile says that it can, whatever it reads from.
        beneath = getattr(file, "fileobj", None)
        return bool(file.seekable()) and (beneath is None or can_seek(beneath))
    except AttributeError:
        return False


def _as_bytes(data: object, name: str) -> bytes:
    if data is None:
        raise BlockingIOError(errno.EAGAIN, f"{name} is not in blocking mode, and has no bytes yet")
    if isinstance(data, str):
        raise TypeError(f"{name} gives text; open it in binary mode")
    return data  # type: ignore[return-value]  # _native.reply refuses all that is not a buffer.


class SeekableFile(Served):
    """The bytes from `start` on. They are asked for in order, since a compressed file goes back only at great cost."""

    def __init__(self, file: Any, start: int, lock: threading.Lock) -> None:
        self._file, self._start, self._lock = file, start, lock
        with lock:
            file.seek(0, os.SEEK_END)
            super().__init__(name_of(file), max(file.tell() - start, 0), requests_at_once=1)

    def fetch(self, offset: int, size: int) -> Future[bytes]:
        return in_helper_thread(lambda: self._read(offset, size))

    def _read(self, offset: int, size: int) -> bytes:
        parts = []
        with self._lock:
            if not self.closed:
                self._file.seek(self._start + offset)
            while size > 0 and not self.closed and (part := _as_bytes(self._file.read(size), self.name)):
                parts.append(part)
                size -= len(part)
        return b"".join(parts)

    def close(self) -> None:
        """Gives the file back to its owner, unless a read of it has stalled."""
        super().close()
        if self._lock.acquire(timeout=_PATIENCE_SECONDS):
            self._lock.release()


class StreamFile(Served):
    """Whatever has arrived, in sequence."""

    def __init__(self, file: Any) -> None:
        super().__init__(name_of(file), UNKNOWN_SIZE, requests_at_once=1)
        self._file = file

    def fetch(self, offset: int, size: int) -> Future[bytes]:
        return in_helper_thread(lambda: self._read(size))

    def _read(self, size: int) -> bytes:
        if isinstance(getattr(self._file, "raw", self._file), io.FileIO):
            self._wait_for_pipe()
        if self.closed:
            return b""
        try:
            return _as_bytes(self._file.read1(size), self.name)
        except (AttributeError, io.UnsupportedOperation):
            return _as_bytes(self._file.read(size), self.name)

    def _wait_for_pipe(self) -> None:
        """A read that waited would hold the file's lock, and its owner could not close it after Ctrl-C."""
        with selectors.PollSelector() as waiting:
            waiting.register(self._file, selectors.EVENT_READ)
            while not self.closed and not waiting.select(_PATIENCE_SECONDS):
                pass
