"""Writes a file to a local path, a store or a file object, so that the file appears whole or not at all."""
from __future__ import annotations

import contextlib
import errno
import io
import os
import posixpath
import stat
from collections.abc import Iterator, Mapping
from typing import IO, Any

from ._files import name_of
from ._urls import file_system, keeping_secrets, without_secrets


def hidden_beside(path: str, token: str) -> str:
    """Returns a name beside `path` that a read of the folder leaves out. The name keeps the suffixes, which choose the format."""
    folder, slash, name = path.rpartition("/")
    return f"{folder}{slash}.{token}-{name}"


def _sync_folder(path: str) -> None:
    folder = os.open(path, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)


@contextlib.contextmanager
def whole_or_not_at_all(path: str, sync: bool) -> Iterator[IO[bytes]]:
    """Yields a file that takes the place of `path` unless the block raises.

    A link is followed, and a pipe or a device is written as it is.
    """
    mode = os.stat(path).st_mode if os.path.exists(path) else None
    if mode is not None and not stat.S_ISREG(mode):
        with open(path, "wb") as file:
            yield file
        return
    if mode is not None and not os.access(path, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), path)
    real = os.path.realpath(path)
    hidden = os.path.join(os.path.dirname(real), f".{os.urandom(8).hex()}.tmp")
    try:
        with open(hidden, "xb", opener=lambda name, flags: os.open(name, flags, 0o666 if mode is None else 0o600)) as file:
            yield file
            file.flush()
            if mode is not None:
                os.fchmod(file.fileno(), stat.S_IMODE(mode))
            if sync:
                os.fsync(file.fileno())
        os.replace(hidden, real)
    except BaseException as failure:
        with contextlib.suppress(OSError):
            os.remove(hidden)
        if isinstance(failure, OSError) and failure.filename == hidden:
            failure.filename = path
        raise
    if sync:
        _sync_folder(os.path.dirname(real))


def _can_rename(store: Any) -> bool:
    """Returns whether a store has a real rename.

    Such a store writes in place. An object store shows an object only once it is whole, and moves it by copying.
    """
    from fsspec import AbstractFileSystem

    while (inner := vars(store).get("fs")) is not None:  # The store is a cache, or a folder of another store.
        store = inner
    return not store.async_impl and type(store).mv is not AbstractFileSystem.mv


def move(store: Any, old: str, new: str) -> None:
    if _can_rename(store):
        store.mv(old, new)
    else:  # The store's `mv` does the same, but would take brackets in a name for a glob.
        store.cp_file(old, new)
        store.rm_file(old)


def _upload(draft: str, store: Any, path: str, name: str) -> None:
    if not _can_rename(store):
        store.put_file(draft, path)
        return
    hidden = hidden_beside(path, os.urandom(4).hex())
    try:
        store.put_file(draft, hidden)
        if (arrived := store.size(hidden)) not in (None, size := os.path.getsize(draft)):
            raise OSError(errno.EIO, f"{name}: the store kept {arrived} of {size} bytes")
        store.mv(hidden, path)
    except BaseException:
        with contextlib.suppress(Exception):
            store.rm_file(hidden)
        raise


def _copy(path: str, target: Any) -> None:
    with open(path, "rb") as text:
        while part := text.read(1 << 20):
            taken = target.write(part)
            while isinstance(target, io.RawIOBase) and taken != len(part):  # Only a raw file may take less.
                if not taken:
                    raise BlockingIOError(errno.EAGAIN, f"{name_of(target)} is not in blocking mode, and has no room")
                part = part[taken:]
                taken = target.write(part)
    if hasattr(target, "flush"):
        target.flush()  # Writing a short text may fail only at the flush.


@contextlib.contextmanager
def local_draft(target: Any, storage_options: Mapping[str, Any] | None) -> Iterator[tuple[str, str]]:
    """Yields a path to write, with the target's suffixes, and the target's name. A URL or a file object then gets that file."""
    import tempfile

    is_url = isinstance(target, str)
    if not is_url and not hasattr(target, "write"):
        raise TypeError(f"cannot write to {type(target).__name__}; pass a path, a URL or a binary file")
    name = without_secrets(target) if is_url else name_of(target)
    with keeping_secrets(name):
        store, path = file_system(target, storage_options) if is_url else (None, name)
    with tempfile.TemporaryDirectory() as folder:
        draft = os.path.join(folder, posixpath.basename(without_secrets(store.unstrip_protocol(path)) if store else name) or "table")
        yield draft, name
        if store:
            with keeping_secrets(name):
                _upload(draft, store, path, name)
        else:
            _copy(draft, target)
