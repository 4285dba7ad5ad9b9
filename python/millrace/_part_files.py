"""Writes a Dask frame as numbered files, which replace the files of an earlier run."""
from __future__ import annotations

import contextlib
import errno
import os
import posixpath
import re
from collections import defaultdict
from typing import Any

import dask.dataframe as dd
import pandas as pd
from dask.base import compute
from dask.delayed import delayed

from ._options import WRITING
from ._targets import hidden_beside, move
from ._types import StrPath, WriteOptions
from ._urls import file_system, local_path
from ._writing import write_table

_SUFFIXES_IN_A_FOLDER = (".csv", ".jsonl", ".parquet")


def _write_part(frame: pd.DataFrame, path: str, options: WriteOptions) -> None:
    store, inside = file_system(path, options.get("storage_options"))
    if not store.async_impl:  # An object store has no folders, and would try to make the bucket.
        store.makedirs(posixpath.dirname(inside), exist_ok=True)
    write_table(frame, path, **options)


def _write_parts(parts: list[Any], names: list[str], options: WriteOptions) -> None:
    compute(*(delayed(_write_part, pure=False)(part, name, options) for part, name in zip(parts, names)))


def _earlier_parts(store: Any, before: str, after: str) -> set[str]:
    """Returns the files whose paths are `before`, a number and `after`. Each run numbers its files from zero, at one width."""
    folder, start = posixpath.split(before)
    end, slash, below = after.partition("/")
    store.invalidate_cache()
    try:
        names = [posixpath.basename(each.rstrip("/")) for each in store.ls(folder, detail=False)]
    except FileNotFoundError:
        return set()
    runs: dict[int, list[str]] = defaultdict(list)
    for name in sorted(names):
        number = re.fullmatch(f"{re.escape(start)}([0-9]+){re.escape(end)}", name)
        if number and (not slash or store.isfile(f"{folder}/{name}/{below}")):
            runs[len(number[1])].append(number[1])
    for run in runs.values():
        if stranger := next((digits for index, digits in enumerate(run) if int(digits) != index), None):
            raise FileExistsError(
                errno.EEXIST, f"{start}{stranger}{after} would be read as one of the parts, but is not of a whole earlier run; remove it, or choose another path"
            )
    return {f"{before}{digits}{after}" for run in runs.values() for digits in run}


def _remove(store: Any, paths: list[str]) -> None:
    for path in paths:
        with contextlib.suppress(FileNotFoundError):
            store.rm_file(path)


def write_frame(frame: dd.DataFrame, path: StrPath, options: WriteOptions) -> list[str]:
    """Implements millrace.dask.to_csv."""
    WRITING.texts({**options, "format": None if options.get("format") == "parquet" else options.get("format")})
    local = local_path(os.fspath(path))
    pattern = os.fspath(path) if local is None else os.path.abspath(local)
    is_folder = "*" not in pattern
    if is_folder:
        pattern = f"{pattern.rstrip('/')}/part-*.{options['format'] if options.get('format') in ('jsonl', 'parquet') else 'csv'}"
    parts = frame.to_delayed()

    def numbered(spelled: str) -> list[str]:
        before, _, after = spelled.rpartition("*")
        return [f"{before}{index:0{len(str(len(parts) - 1))}}{after}" for index in range(len(parts))]

    names = numbered(pattern)
    if options.get("append"):
        _write_parts(parts, names, options)
        return names

    store, inside = file_system(pattern, options.get("storage_options"))
    before, _, after = inside.rpartition("*")
    earlier = {each for suffix in (_SUFFIXES_IN_A_FOLDER if is_folder else [after]) for each in _earlier_parts(store, before, suffix)}
    # The earlier parts stay until all the new parts are whole: the frame may be reading them, and the run may fail.
    token, targets = os.urandom(4).hex(), numbered(inside)
    drafts = [hidden_beside(each, token) for each in targets] if earlier else targets
    try:
        _write_parts(parts, [hidden_beside(each, token) for each in names] if earlier else names, options)
    except BaseException:
        _remove(store, drafts)
        raise
    if earlier:
        # Parts are removed from the last to the first, so that an interruption leaves parts that the next run still replaces.
        _remove(store, sorted(earlier - set(targets), reverse=True))
        for draft, target in zip(drafts, targets):
            move(store, draft, target)
    return names
