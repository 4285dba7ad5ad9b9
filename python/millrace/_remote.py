"""Files and objects that fsspec knows by a URL."""
from __future__ import annotations

import asyncio
import errno
import re
from collections.abc import Mapping
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Any

from ._files import StreamFile, without_secrets
from ._serving import Changed, Opened, Served, in_helper_thread

# What the stores call the version of an object, the surest first.
_SURE_KEYS = ("ETag", "etag", "generation", "mtime")
_VERSION_KEYS = (*_SURE_KEYS, "Content-MD5", "Digest", "LastModified", "Last-Modified", "last_modified", "modified", "created")
# As for a local folder: what tools leave beside the data.
_BOOKKEEPING = re.compile(r"\..*|_SUCCESS|_temporary|_(started|committed)_.*|__MACOSX|Thumbs\.db|desktop\.ini")
_WILDCARD = re.compile(r"[*?\[]")


def is_url(path: str) -> bool:
    return re.match(r"[A-Za-z][\w+.-]+(::.*)?://", path) is not None


def file_system(url: str, storage_options: Mapping[str, Any] | None) -> tuple[Any, str]:
    try:
        import fsspec
    except ImportError as missing:
        raise ImportError("a URL needs the package fsspec, and that of its protocol, such as s3fs") from missing
    found: tuple[Any, str] = fsspec.url_to_fs(url, **(storage_options or {}))
    return found


def speaks(store: Any, protocol: str) -> bool:
    return protocol in ([store.protocol] if isinstance(store.protocol, str) else store.protocol)


def _version(facts: Mapping[str, Any]) -> tuple[int | None, str]:
    return facts.get("size"), next((str(facts[key]).strip('"') for key in _VERSION_KEYS if facts.get(key)), "")


@dataclass(frozen=True)
class StoredFile:
    """One version of one file. Another process can take it over."""

    store: Any
    path: str
    version: tuple[int | None, str]

    # Zero: as many ranges as the budget holds.
    requests_at_once = 0

    @property
    def size(self) -> int | None:
        return self.version[0]

    @property
    def name(self) -> str:
        if speaks(self.store, "http"):
            return without_secrets(self.path)
        return self.path if speaks(self.store, "file") else str(self.store.unstrip_protocol(self.path))

    def check_unchanged(self) -> None:
        self.store.invalidate_cache(self.path)
        try:
            now = _version(self.store.info(self.path))
        except FileNotFoundError:
            now = None
        if now != self.version:
            raise Changed(errno.ESTALE, f"{self.name} changed while it was being read; read it again when its writer has finished")

    def open(self) -> Opened:
        if speaks(self.store, "file"):
            return _LocalFile(self)
        return _Ranges(self, self.size) if self.size is not None else _Download(self)


class _LocalFile(Opened):
    def __init__(self, file: StoredFile) -> None:
        self._file = file

    def described(self) -> tuple[object, ...]:
        return (self._file.path.encode(errors="surrogateescape"),)

    def check_unchanged(self) -> None:
        self._file.check_unchanged()


class _Download(StreamFile):
    """For a server that does not tell the size."""

    def __init__(self, file: StoredFile) -> None:
        super().__init__(file.store.open(file.path, "rb", block_size=0))
        self.name = file.name

    def close(self) -> None:
        super().close()
        self._file.close()


class _Ranges(Served):
    def __init__(self, file: StoredFile, size: int) -> None:
        # A store that is built on another's file object, as an archive is, cannot be read by two threads.
        super().__init__(file.name, size, 1 if hasattr(file.store, "fo") else file.requests_at_once)
        self._file = file
        self._whole: bytes | None = None

    def fetch(self, offset: int, size: int) -> Future[bytes]:
        store, path = self._file.store, self._file.path
        if self._whole is not None:
            whole = self._whole
            return in_helper_thread(lambda: whole[offset : offset + size])
        if store.async_impl:
            return asyncio.run_coroutine_threadsafe(self._fetch_on_loop(offset, size), store.loop)
        return in_helper_thread(lambda: self._wanted(store.cat_file(path, start=offset, end=offset + size), offset, size))

    async def _fetch_on_loop(self, offset: int, size: int) -> bytes:
        return self._wanted(await self._file.store._cat_file(self._file.path, start=offset, end=offset + size), offset, size)

    def _wanted(self, data: bytes, offset: int, size: int) -> bytes:
        if not size < len(data) == self.size:
            return data
        self._whole = data  # This server knows no ranges.
        return data[offset : offset + size]

    def check_unchanged(self) -> None:
        self._file.check_unchanged()


def _natural(path: str) -> tuple[list[tuple[str, int]], str]:
    return [("0", int(digits)) if digits else (other, 0) for digits, other in re.findall(r"([0-9]+)|(.)", path, re.S)], path


def _matches(store: Any, pattern: str) -> dict[str, Any]:
    """The files that a glob or a folder stands for, with their facts."""
    wild = _WILDCARD.search(pattern)
    fixed = pattern[: wild.start()].rpartition("/")[0] if wild else pattern
    spelled = {part[:1] for part in pattern[len(fixed) :].split("/")}
    files: dict[str, Any] = {}
    for path, facts in (store.glob(pattern, detail=True) if wild else {pattern: {"type": "directory"}}).items():
        files.update(store.find(path, detail=True) if facts["type"] == "directory" else {path: facts})
    return {
        # A listing may spell the other keys in its own way, or describe a link.
        path: facts if facts.keys() & _SURE_KEYS and not facts.get("islink") else store.info(path)
        for path, facts in files.items()
        if not path.endswith("/") and not any(_BOOKKEEPING.fullmatch(part) and part[0] not in spelled for part in path[len(fixed) :].split("/"))
    }


def stored_files(url: str, storage_options: Mapping[str, Any] | None) -> list[StoredFile]:
    """What a URL or a path stands for now, in natural order."""
    store, path = file_system(url, storage_options)
    store.invalidate_cache()
    try:
        facts = store.info(path)
    except FileNotFoundError:
        if not _WILDCARD.search(path.partition("?")[0] if speaks(store, "http") else path):
            raise
    else:
        if facts["type"] != "directory":
            return [StoredFile(store, path, _version(facts))]
    found = _matches(store, path)
    if not found:
        raise FileNotFoundError(errno.ENOENT, f"no file matches {url}")
    return [StoredFile(store, each, _version(found[each])) for each in sorted(found, key=_natural)]
