"""Reads an HTTP URL, through the session of fsspec's store.

Only the answer to a GET says what a body is: the answer to HEAD may differ, or be refused. Each range must name the size and
the version that the first range did. A body that comes in one piece must reach its length, or its closing chunk.
"""
from __future__ import annotations

import asyncio
import errno
import os
import re
import tempfile
import weakref
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from typing import Any, TypeVar

from ._objects import StoredObject
from ._serving import Opened, Served
from ._stored import Version, refuse_change
from ._types import UNKNOWN_SIZE
from ._urls import keeping_secrets, refusal, without_secrets

T = TypeVar("T")
_FIRST_RANGE_BYTES = 256 << 10
_SILENCE_SECONDS = 300
# The library inflates these codings itself, and checks their ends.
_CODINGS_OF_THE_LIBRARY = ("", "identity", "gzip", "x-gzip", "zstd")


def _span_of(answer: Any) -> tuple[int, int] | None:
    """Returns where a partial answer starts and the size of the whole body, or None."""
    found = re.fullmatch(r"bytes ([0-9]+)-[0-9]+/([0-9]+)", answer.headers.get("Content-Range", "").strip())
    return (int(found[1]), int(found[2])) if found and answer.status == 206 else None


def _is_as_stored(answer: Any) -> bool:
    return answer.headers.get("Content-Encoding", "").lower() in _CODINGS_OF_THE_LIBRARY


def _version_of(answer: Any) -> Version:
    span = _span_of(answer)
    size = span[1] if span else answer.content_length if _is_as_stored(answer) else None
    return size, str(answer.headers.get("ETag") or answer.headers.get("Last-Modified", ""))


class _Address:
    def __init__(self, store: Any, url: str) -> None:
        self._store, self._url, self.name = store, url, without_secrets(url)

    def start(self, work: Callable[[], Awaitable[T]]) -> Future[T]:
        """Runs `work` on the store's loop, which alone may touch an answer."""

        async def guarded() -> T:
            with keeping_secrets(self.name):
                return await work()

        return asyncio.run_coroutine_threadsafe(guarded(), self._store.loop)

    def close_on_loop(self, resource: Any) -> None:
        self._store.loop.call_soon_threadsafe(resource.close)

    async def ask(self, method: str = "GET", span: range | None = None, decoded: bool = False) -> Any:
        import aiohttp

        how = {"auto_decompress": decoded, **self._store.kwargs}
        given = how.pop("headers", {})
        # The offsets of a range count in the coded body, so every request must get the same coding.
        headers = {**({} if "accept-encoding" in map(str.lower, given) else {"Accept-Encoding": "identity"}), **given}
        if span is not None:
            headers["Range"] = f"bytes={span.start}-{span.stop - 1}"
        if "timeout" not in self._store.client_kwargs:  # The default ends a sound download after five minutes.
            how.setdefault("timeout", aiohttp.ClientTimeout(sock_connect=_SILENCE_SECONDS, sock_read=_SILENCE_SECONDS))
        session = await self._store.set_session()
        return await session.request(method, self._store.encode_url(self._url), headers=headers, **how)

    def require_success(self, answer: Any) -> None:
        # A 202 or a redirection that leads nowhere has a body too, which is not the file.
        if answer.status not in (200, 203, 204) and not _span_of(answer):
            answer.close()
            raise refusal(self.name, answer.status, answer.reason)

    async def first_answer(self, range_bytes: int | None) -> Any:
        """Returns an answer that holds the first range if the server gives ranges that can be used, and otherwise the whole body."""
        answer = await self.ask(span=range(range_bytes) if range_bytes else None)
        is_usable = _is_as_stored(answer) and answer.status != 416 and (answer.status != 206 or (_span_of(answer) or (1,))[0] == 0)
        if not is_usable:
            answer.close()
            answer = await self.ask(decoded=not _is_as_stored(answer))
        self.require_success(answer)
        return answer


class _Ranges(Served):
    def __init__(self, address: _Address, version: Version, first_range: bytes) -> None:
        super().__init__(address.name, version[0] or 0, StoredObject.requests_at_once)
        self._address, self._version, self._first_range = address, version, first_range

    def fetch(self, offset: int, size: int) -> Future[bytes]:
        return self._address.start(lambda: self._fetch(offset, offset + size))

    async def _fetch(self, begin: int, end: int) -> bytes:
        data = self._first_range[begin:end]
        while (at := begin + len(data)) < end:  # A server may give less than it is asked for.
            async with await self._address.ask(span=range(at, end)) as answer:
                if answer.status != 416:
                    self._address.require_success(answer)
                if _span_of(answer) != (at, self.size) or _version_of(answer) != self._version:
                    refuse_change(self.name)
                if not (part := await answer.read()):
                    break  # The library reports the short range.
                data += part
        return data


class _Body(Served):
    """Serves one answer's body, in sequence."""

    def __init__(self, address: _Address, answer: Any, size: int = UNKNOWN_SIZE) -> None:
        super().__init__(address.name, size, requests_at_once=1)
        self._address, self._answer, self._received = address, answer, 0

    def fetch(self, offset: int, size: int) -> Future[bytes]:
        return self._address.start(lambda: self._next(size))

    async def _next(self, most: int) -> bytes:
        data: bytes = await self._answer.content.read(most)  # This raises if the length or the last chunk is not reached.
        self._received += len(data)
        headers = self._answer.headers
        if not data and not any(name in headers for name in ("Content-Length", "Transfer-Encoding", "Content-Encoding")):
            await self._compare_with_head()
        return data

    async def _compare_with_head(self) -> None:
        """The body ended with its connection, so only another answer can tell its length."""
        async with await self._address.ask("HEAD") as head:
            if head.status == 200 and (head.content_length or 0) > self._received:
                raise OSError(errno.EIO, f"{self.name}: the body ended after {self._received} of its {head.content_length} bytes")

    def close(self) -> None:
        super().close()
        self._address.close_on_loop(self._answer)


def _remove_in(process: int, path: str) -> None:
    if process == os.getpid():  # What a forked child inherits stays its parent's.
        os.remove(path)


class _KeptBody(_Body):
    """Serves the body from a server that gives no ranges. A temporary file keeps the body, for a read that goes back."""

    def __init__(self, address: _Address, answer: Any, size: int = UNKNOWN_SIZE) -> None:
        super().__init__(address, answer, size)
        descriptor, self._path = tempfile.mkstemp(prefix="millrace-")
        os.close(descriptor)  # A read may have more files than the process has descriptors.
        self._remove = weakref.finalize(self, _remove_in, os.getpid(), self._path)
        self._turn = asyncio.Lock()

    def fetch(self, offset: int, size: int) -> Future[bytes]:
        return self._address.start(lambda: self._fetch(offset, size))

    async def download(self, until: int) -> int:
        """Downloads until `until` bytes are kept or the body ends, and returns the number of bytes kept."""
        async with self._turn:
            with open(self._path, "r+b") as kept:
                kept.seek(self._received)
                while self._received < until and (data := await self._next(1 << 20)):
                    kept.write(data)
        return self._received

    async def _fetch(self, offset: int, size: int) -> bytes:
        await self.download(offset + size)
        with open(self._path, "rb") as kept:
            return os.pread(kept.fileno(), size, offset)

    def close(self) -> None:
        super().close()
        self._remove()


def open_alone(store: Any, url: str) -> Opened:
    """Opens a URL that is a read's only input. The first answer is put to use, since a URL may be costly to serve, or serve only once."""
    address = _Address(store, url)

    async def opened() -> Opened:
        answer = await address.first_answer(_FIRST_RANGE_BYTES)
        size, _ = version = _version_of(answer)
        if _span_of(answer):
            return _Ranges(address, version, await answer.read())
        return _Body(address, answer) if size is None else _KeptBody(address, answer, size)

    return address.start(opened).result()


class WebFile(StoredObject):
    """Describes a URL among many inputs, and holds no connection while it waits for its turn. Without ranges the file has no size."""

    def __init__(self, store: Any, url: str) -> None:
        address = _Address(store, url)

        async def version() -> Version:
            async with await address.first_answer(1) as answer:
                size, tag = _version_of(answer)
                return size if _span_of(answer) else None, tag

        super().__init__(store, url, address.start(version).result())

    def _open(self) -> Opened:
        address = _Address(self.store, self.path)

        async def downloaded() -> Opened:
            async with await address.first_answer(None) as answer:
                if _version_of(answer)[1] != self.version[1]:
                    refuse_change(self.name)
                body = _KeptBody(address, answer)
                body.size = await body.download(UNKNOWN_SIZE)
                return body

        return _Ranges(address, self.version, b"") if self.size is not None else address.start(downloaded).result()
