"""Reads an object in an fsspec store. The object's size and version, before and after the read, prove that it is whole."""
from __future__ import annotations

import asyncio
import contextlib
import os
from collections.abc import Hashable, Mapping
from concurrent.futures import Future
from typing import Any

from ._files import StreamFile
from ._serving import Opened, Served, in_helper_thread
from ._stored import StoredFile, Version, refuse_change
from ._urls import keeping_secrets, without_secrets

# Stores give an object's version under these keys, the most reliable first.
SURE_KEYS = ("ETag", "etag", "generation", "mtime")
_VERSION_KEYS = (*SURE_KEYS, "Content-MD5", "Digest", "LastModified", "Last-Modified", "last_modified", "modified", "created")


def version_in(facts: Mapping[str, Any]) -> Version:
    return facts.get("size"), next((str(facts[key]).strip('"') for key in _VERSION_KEYS if facts.get(key)), "")


def origin_of(store: Any) -> Any:
    """Returns the store behind a cache such as `filecache::`. Only that store knows which files there are, and their versions."""
    return origin_of(store.fs) if hasattr(type(store), "hash_name") else store


class StoredObject(StoredFile):
    def __init__(self, store: Any, path: str, version: Version) -> None:
        super().__init__(path, without_secrets(str(store.unstrip_protocol(path))), version)
        self.store = store

    @property
    def identity(self) -> Hashable:
        # A store's own token holds the process and the thread that made it.
        store = type(self.store).__qualname__, repr(self.store.storage_args), repr(sorted(self.store.storage_options.items()))
        return store, super().identity

    def check_unchanged(self) -> None:
        origin_of(self.store).invalidate_cache(self.path)
        try:
            with keeping_secrets(self.name):
                now = version_in(origin_of(self.store).info(self.path))
        except FileNotFoundError:
            now = None
        if now != self.version:
            refuse_change(self.name)

    def _open(self) -> Opened:
        with keeping_secrets(self.name):
            if origin_of(self.store) is not self.store:
                return _CachedCopy(self)
            return _Ranges(self, self.size) if self.size is not None else _Download(self)


class _CachedCopy(Served):
    """Serves a file from a cache, which fetches what it lacks. The file is opened for each range, since there may be very many files."""

    def __init__(self, file: StoredObject) -> None:
        try:
            with file.store.open(file.path, "rb") as copy:
                super().__init__(file.name, copy.seek(0, os.SEEK_END), requests_at_once=1)
        except BaseException:
            # fsspec keeps a download that was cut short, and would give it to the next read.
            with contextlib.suppress(FileNotFoundError):
                os.remove(os.path.join(file.store.storage[-1], file.store.hash_name(file.path)))
            raise
        self._file = file
        self._is_whole = getattr(type(file.store), "local_file", False)
        self._copy_version = self._version_of_copy()

    def fetch(self, offset: int, size: int) -> Future[bytes]:
        return in_helper_thread(lambda: self._read(offset, size))

    def _read(self, offset: int, size: int) -> bytes:
        with keeping_secrets(self.name), self._file.store.open(self._file.path, "rb") as copy:
            copy.seek(offset)
            return bytes(copy.read(size))

    def _version_of_copy(self) -> int | None:
        """Returns the modification time of a whole copy, or None. A whole copy that expires is fetched again."""
        if not self._is_whole:
            return None
        with self._file.store.open(self._file.path, "rb") as copy:
            return os.fstat(copy.fileno()).st_mtime_ns

    def check_unchanged(self) -> None:
        if not self._is_whole or self._version_of_copy() != self._copy_version:
            self._file.check_unchanged()


class _Download(StreamFile):
    """Streams an object from a store that does not tell the size."""

    def __init__(self, file: StoredObject) -> None:
        super().__init__(file.store.open(file.path, "rb", block_size=0))
        self.name, self._stored = file.name, file

    def _read(self, size: int) -> bytes:
        with keeping_secrets(self.name):
            return super()._read(size)

    def check_unchanged(self) -> None:
        self._stored.check_unchanged()

    def close(self) -> None:
        super().close()
        self._file.close()


class _Ranges(Served):
    def __init__(self, file: StoredObject, size: int) -> None:
        # A store that is built on another store's file object, as an archive is, cannot be read by two threads.
        super().__init__(file.name, size, 1 if hasattr(file.store, "fo") else file.requests_at_once)
        self._file = file

    def fetch(self, offset: int, size: int) -> Future[bytes]:
        store = self._file.store
        if store.async_impl:
            return asyncio.run_coroutine_threadsafe(self._fetch_on_loop(offset, size), store.loop)
        return in_helper_thread(lambda: self._fetch_here(offset, size))

    def _fetch_here(self, offset: int, size: int) -> bytes:
        with keeping_secrets(self.name):
            data: bytes = self._file.store.cat_file(self._file.path, start=offset, end=offset + size)
            return data

    async def _fetch_on_loop(self, offset: int, size: int) -> bytes:
        with keeping_secrets(self.name):
            data: bytes = await self._file.store._cat_file(self._file.path, start=offset, end=offset + size)
            return data

    def check_unchanged(self) -> None:
        self._file.check_unchanged()
