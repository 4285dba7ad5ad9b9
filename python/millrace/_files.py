"""Reads Python's file objects. A seekable file is checked by its size and its time, and an HTTP response by its length."""
from __future__ import annotations

import contextlib
import errno
import fcntl
import io
import os
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import Future
from typing import Any

from . import _native
from ._serving import Served, in_helper_thread
from ._stored import refuse_change
from ._types import UNKNOWN_SIZE
from ._urls import without_secrets

_PATIENCE_SECONDS = 0.05
_PIPE_BYTES = 1 << 20


def _layers(file: Any) -> Iterator[Any]:
    """Yields a file, and then the files that it reads from."""
    while file is not None:
        yield file
        file = next((inner for name in ("fileobj", "_fp") if (inner := getattr(file, name, None)) is not None), None) or _raw_of(file)


def _raw_of(file: Any) -> Any:
    return file.raw if isinstance(file, io.BufferedReader) else None


def name_of(file: Any) -> str:
    """Returns a file's name. fsspec's files have a path, and files of bz2, lzma and gzip may have only the name of the file beneath."""
    for layer in _layers(file):
        for name in (getattr(layer, "name", None), getattr(layer, "path", None), getattr(layer, "url", None)):
            if name and isinstance(name, (str, bytes, os.PathLike)):
                return without_secrets(os.fsdecode(name))
    return "(file object)"


def can_seek(file: Any) -> bool:
    """Returns whether every layer can seek.

    A GzipFile claims to seek whatever it reads from, and so does an fsspec stream that has no size.
    """
    return all(hasattr(layer, "seekable") and layer.seekable() and getattr(layer, "size", 0) is not None for layer in _layers(file))


def _facts_on_disk(file: Any) -> os.stat_result | None:
    bottom = [*_layers(file)][-1]
    return os.fstat(bottom.fileno()) if isinstance(bottom, io.FileIO) and not bottom.closed else None


def _as_bytes(data: object, name: str) -> bytes:
    if data is None:
        raise BlockingIOError(errno.EAGAIN, f"{name} is not in blocking mode, and has no bytes yet")
    if isinstance(data, str):
        raise TypeError(f"{name} gives text; open it in binary mode")
    return data  # type: ignore[return-value]  # _native.reply refuses all that is not a buffer.


class SeekableFile(Served):
    """Serves a file's bytes from `start` on.

    The bytes are requested in order, since a compressed file seeks backwards only at great cost.
    """

    def __init__(self, file: Any, start: int, lock: threading.Lock) -> None:
        self._file, self._start, self._lock = file, start, lock
        self._facts = _facts_on_disk(file)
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

    def check_unchanged(self) -> None:
        """Raises Changed if the file was modified. A file that has only grown passes, since it still holds what was read."""
        before, now = self._facts, _facts_on_disk(self._file)
        if before and now and now.st_mtime_ns != before.st_mtime_ns and now.st_size <= before.st_size:
            refuse_change(self.name)

    def close(self) -> None:
        """Gives the file back to its owner, unless a read of it has stalled."""
        super().close()
        if self._lock.acquire(timeout=_PATIENCE_SECONDS):
            self._lock.release()


class StreamFile(Served):
    """Serves a stream's bytes in sequence, as they arrive."""

    def __init__(self, file: Any) -> None:
        super().__init__(name_of(file), UNKNOWN_SIZE, requests_at_once=1)
        self._file = file

    def fetch(self, offset: int, size: int) -> Future[bytes]:
        return in_helper_thread(lambda: self._read(size))

    def _read(self, size: int) -> bytes:
        if self.closed:
            return b""
        try:
            data = _as_bytes(self._file.read1(size), self.name)
        except (AttributeError, io.UnsupportedOperation):
            data = _as_bytes(self._file.read(size), self.name)
        if not data:
            self._require_whole_response()
        return data

    def _require_whole_response(self) -> None:
        """Raises OSError if a body stopped before its Content-Length. http.client reports that only for a body that is read at once."""
        http = sys.modules.get("http.client")
        for layer in _layers(self._file):
            if http and isinstance(layer, http.HTTPResponse) and layer.length:
                raise OSError(errno.EIO, f"{self.name}: the body ended {layer.length} bytes before its Content-Length")


def is_plain_pipe(file: Any) -> bool:
    """Returns whether a file that cannot seek gives just the bytes of its descriptor. A subclass may give other bytes."""
    return type(file.raw if type(file) is io.BufferedReader else file) is io.FileIO


class Pipe(Served):
    """Serves what Python's buffer holds, and then the descriptor, which the workers read without Python."""

    def __init__(self, file: Any) -> None:
        super().__init__(name_of(file), UNKNOWN_SIZE, requests_at_once=1)
        self._file = file
        self._held: bytes | None = None if isinstance(file, io.BufferedReader) else b""
        with contextlib.suppress(OSError, AttributeError):  # With more room, the writer waits less often.
            if fcntl.fcntl(file, fcntl.F_GETPIPE_SZ) < _PIPE_BYTES:
                fcntl.fcntl(file, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)

    def fetch(self, offset: int, size: int) -> Future[bytes]:
        return in_helper_thread(lambda: self._take_held(size))

    def answer(self, request: int, data: bytes) -> None:
        if data:
            super().answer(request, data)
        else:
            _native.reply_with_descriptor(request, self._file.fileno())

    def _take_held(self, size: int) -> bytes:
        if self._held is None:
            self._held = self._empty_the_buffer()
        part, self._held = self._held[:size], self._held[size:]
        return part

    def _empty_the_buffer(self) -> bytes:
        """Returns the buffered bytes.

        If the buffer is empty, a read asks the pipe instead. That cannot be foreseen, so the read must not block.
        """
        descriptor = self._file.fileno()
        was_blocking = os.get_blocking(descriptor)
        os.set_blocking(descriptor, False)
        try:
            return bytes(self._file.read1() or b"")
        finally:
            os.set_blocking(descriptor, was_blocking)
