"""Files and objects as a Dask collection. Each worker needs this package, and must reach them by the same names."""
from __future__ import annotations

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import dask.dataframe as dd
import pandas as pd
import pyarrow as pa
from dask.base import compute
from dask.delayed import delayed

from . import _parts
from ._listing import stored_files
from ._part_files import write_frame
from ._reading import Request
from ._stored import StoredFile
from ._types import Options, StrPath, WriteOptions

if TYPE_CHECKING:
    from typing_extensions import Unpack

__all__ = ["read_csv", "to_csv"]


def _on_a_worker(function: Any, *arguments: object) -> Any:
    return delayed(function, pure=False)(*(delayed(each, traverse=False) for each in arguments))


def _one_schema(surveys: Sequence[_parts.Survey], options: _parts.Settings, request: Request) -> tuple[dict[str, str], pa.Schema]:
    if nowhere := set.intersection(*(each.lacks for each in surveys)):
        raise ValueError(f"no file has the column {min(nowhere)!r}")
    types: dict[str, str] = {}
    fields: dict[str, pa.Field] = {}
    disputed: dict[str, None] = {}
    for each in surveys:
        for field, (name, kind) in zip(each.fields, each.types.items()):
            fields.setdefault(name, field)
            if types.setdefault(name, kind) != kind:
                disputed[name] = None
    if disputed:
        files = [each.file for each in surveys if disputed.keys() & each.types.keys()]
        nested = {name for each in surveys for name in _parts.nested_in(each.types)}
        settled, settled_fields, notices = _on_a_worker(_parts.settle, files, options, list(disputed), nested).compute()
        types.update(settled)
        fields.update(zip(settled, settled_fields))
        for notice in notices:
            request.tell(notice)

    names = [name for name in types if name != options.get("path_column")]
    if "columns" in options:
        spelled = {name.lower(): name for name in names}
        names = [name if name in types else spelled[name.lower()] for name in options["columns"]]
    if partial := [name for name in names if any(name not in each.types for each in surveys)]:
        request.tell(f"not every file has {', '.join(map(repr, partial))}; such a column is null where it is missing")
    names += [name for name in types if name == options.get("path_column") and name not in names]
    return {name: types[name] for name in names}, pa.schema([fields[name] for name in names])


def read_csv(paths: StrPath | Sequence[StrPath], *, part_bytes: int = 128 << 20, **options: Unpack[Options]) -> dd.DataFrame:
    """CSV or JSON Lines, from paths, globs or URLs, with the columns and types that read_table would give.

    The workers look each file over now, for its types and its record boundaries, so connect to a cluster
    first. The parts are read when they are computed. A compressed file is one part.
    """
    given = [paths] if isinstance(paths, (str, bytes, os.PathLike)) else list(paths)
    if not given or part_bytes < 1 or {"max_rows", "byte_range", "on_progress"} & options.keys():
        raise ValueError("read_csv needs a file and a positive part_bytes, and takes no max_rows, byte_range or on_progress")
    request = Request(given, options)
    settings = _parts.with_plain_columns({**options, "on_notice": None, "storage_options": None})
    if "header" in settings and isinstance(settings["header"], int):
        settings["header"] = bool(settings["header"])  # The warning has been given.
    files: list[StoredFile] = [file for each in given for file in stored_files(os.fsdecode(each), options.get("storage_options"))]

    surveys: Sequence[_parts.Survey] = compute(*(_on_a_worker(_parts.survey, file, settings, part_bytes, len(files) > 1) for file in files))
    for notice in (notice for each in surveys for notice in each.notices):
        request.tell(notice)
    surveys = [each for each in surveys if not each.is_empty] or surveys[:1]
    types, fields = _one_schema(surveys, settings, request)
    parts = [_parts.Part(each, ends) for each in surveys for ends in each.ranges]
    meta = fields.empty_table().to_pandas(types_mapper=pd.ArrowDtype)
    frame: dd.DataFrame = dd.from_map(_parts.read_part, parts, args=[types, fields], meta=meta, label="millrace-read-csv", enforce_metadata=False)
    return frame


def to_csv(frame: dd.DataFrame, path: StrPath, **options: Unpack[WriteOptions]) -> list[str]:
    """Has the workers write one file for each partition, as write_table would, and gives their names.

    A `*` in `path` stands for the partition's number; a path without one is a folder. The name chooses the
    format and the compression, as in write_table. The files replace all the parts of an earlier run.
    """
    return write_frame(frame, path, options)
