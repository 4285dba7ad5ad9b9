"""Lists the files that a path, a folder or a pattern stands for. Only a listing that met no error is complete.

The library lists local paths. A store is listed here with the library's test of each name, and not by fsspec's `glob` and `find`, which
leave out a folder that they cannot list.
"""
from __future__ import annotations

import errno
import os
import re
from collections.abc import Iterator, Mapping
from typing import Any

from . import _native
from ._objects import SURE_KEYS, StoredObject, origin_of, version_in
from ._serving import Opened, each_at_once
from ._stored import LocalFile, StoredFile
from ._urls import file_system, is_web_url, keeping_secrets, local_path, speaks, without_secrets
from ._web import WebFile, open_alone

Facts = Mapping[str, Any]
_WILDCARD = re.compile(r"[*?\[]")
# These stores have no folders, and give all the keys that have a prefix in one listing.
_FLAT_STORES = ("s3", "gs")


class _Pattern:
    """Holds what is left of a pattern below some folder. `**` may match any number of names, so there may be several remainders."""

    def __init__(self, rests: set[tuple[str, ...]]) -> None:
        self._rests = set(rests)
        for rest in rests:
            while rest[:1] == ("**",):
                self._rests.add(rest := rest[1:])

    def __bool__(self) -> bool:
        return bool(self._rests)

    @property
    def is_matched(self) -> bool:
        return () in self._rests

    def after(self, name: str, is_file: bool, is_link: bool = False) -> _Pattern:
        """Returns what is left of the pattern after `name`.

        A folder that matches stands for all that is in it. A walk to any depth follows no link to a folder.
        """
        rests = set()
        for rest in self._rests:
            is_any_depth = not rest or rest[0] == "**"
            if _native.listing_takes(os.fsencode(name), is_file, b"*" if is_any_depth else os.fsencode(rest[0])):
                if not is_any_depth:
                    rests.add(rest[1:])
                elif is_file or not is_link:
                    rests.add(rest)
        return _Pattern(rests)


def _matches_among_keys(store: Any, folder: str, pattern: _Pattern, prefix: str) -> Iterator[tuple[str, Facts]]:
    for path, facts in store.find(folder, detail=True, prefix=prefix).items():
        *folders, name = path[len(folder) + 1 :].split("/")
        rest = pattern
        for each in filter(None, folders):
            rest = rest.after(each, is_file=False)
        if rest.after(name, is_file=True).is_matched:
            yield path, facts


def _matches_in_folders(store: Any, top: str, pattern: _Pattern) -> Iterator[tuple[str, Facts]]:
    level = [(top, pattern)]
    while level:
        folders, level = level, []
        listings = each_at_once(lambda each: store.ls(each[0] or "/", detail=True), folders, store.async_impl)
        for (folder, rest), listing in zip(folders, listings):
            for facts in listing:
                path = facts["name"].rstrip("/")
                name = path.rpartition("/")[2]
                if path == folder or not rest.after(name, is_file=False):
                    continue
                if is_link := bool(facts.get("islink") or facts["type"] == "link"):
                    facts = store.info(path)
                if facts["type"] != "directory":
                    if rest.after(name, is_file=True).is_matched:
                        yield path, facts
                elif below := rest.after(name, is_file=False, is_link=is_link):
                    level.append((path, below))


def _matches(store: Any, path: str, is_folder: bool) -> tuple[str, dict[str, Facts]]:
    """Returns the folder that `path` names outright, and the files under it that match."""
    wild = None if is_folder else _WILDCARD.search(path, path.find("/", len("https://")) if is_web_url(path) else 0)
    folder = path[: wild.start()].rpartition("/")[0] if wild else path.rstrip("/")
    pattern = _Pattern({tuple(filter(None, path[len(folder) :].split("/")))})
    prefix = path[len(folder) + 1 : wild.start()] if wild else ""
    if speaks(store, *_FLAT_STORES) and folder and (prefix or pattern.is_matched or "**" in path):
        return folder, dict(_matches_among_keys(store, folder, pattern, prefix))
    return folder, dict(_matches_in_folders(store, folder, pattern))


def _natural(path: str) -> tuple[list[tuple[str, int]], str]:
    return [("0", int(digits)) if digits else (other, 0) for digits, other in re.findall(r"([0-9]+)|(.)", path, re.S)], path


def _has_wildcard(path: str) -> bool:
    return _WILDCARD.search(re.sub(r"^https?://[^/]*|\?.*", "", path, flags=re.I) if is_web_url(path) else path) is not None


def _stored_file(store: Any, path: str, facts: Facts) -> StoredFile:
    if speaks(store, "http"):
        return WebFile(store, path)
    # A listing may format the other keys in its own way.
    return StoredObject(store, path, version_in(facts if facts.keys() & SURE_KEYS else origin_of(store).info(path)))


def _files_in_store(store: Any, path: str, name: str) -> list[StoredFile]:
    origin = origin_of(store)
    origin.invalidate_cache()
    is_folder = False
    try:
        if speaks(store, "http"):
            return [WebFile(store, path)]
        facts = origin.info(path)
        if not (is_folder := facts["type"] == "directory"):
            return [StoredObject(store, path, version_in(facts))]
    except (FileNotFoundError, PermissionError):  # A store may refuse to say that a name is missing.
        if not _has_wildcard(path):
            raise
    folder, found = _matches(origin, path, is_folder)
    if not found:
        raise FileNotFoundError(errno.ENOENT, f"no file matches {name}")
    files = each_at_once(lambda each: _stored_file(store, each, found[each]), sorted(found, key=_natural), speaks(store, "http"))
    return [each.found_at(each.path[len(folder) :].lstrip("/").count("/") + 1) for each in files]


def listed_paths(path: str) -> list[tuple[str, int]]:
    """Returns the local paths that match, each with the number of names at its end that the listing found."""
    lister = _native.open([(os.fsencode(path),)], False)
    try:
        while not (paths := _native.list_files(lister)):
            _native.wait(lister)
    finally:
        _native.close(lister)
    return paths


def stored_files(url: str, storage_options: Mapping[str, Any] | None) -> list[StoredFile]:
    """Returns the files that a URL or a path stands for now, in natural order."""
    if (path := local_path(url)) is not None:
        return [LocalFile(each).found_at(depth) for each, depth in listed_paths(os.path.abspath(os.path.expanduser(path)))]
    with keeping_secrets(url):
        return _files_in_store(*file_system(url, storage_options), without_secrets(url))


def open_url(url: str, storage_options: Mapping[str, Any] | None, is_only_input: bool) -> list[Opened]:
    if is_only_input and is_web_url(url) and not _has_wildcard(url):
        return [open_alone(*file_system(url, storage_options))]
    files = stored_files(url, storage_options)
    return each_at_once(lambda each: each.open(), files, is_web_url(url))
