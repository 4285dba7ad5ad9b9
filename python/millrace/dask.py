"""Reads and writes files and objects as a Dask collection. Each worker needs this package, and must reach the files by the same names."""
from __future__ import annotations

import json
import os
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import dask.dataframe as dd
import pandas as pd
import pyarrow as pa
from dask.base import compute
from dask.delayed import delayed

from . import ScanPlan, _parts, merge, read_table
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


def _types_in(plan: ScanPlan) -> dict[str, str]:
    """Returns each column's type, except for the JSON keys that were chosen and never met."""
    saved = json.loads(plan.to_json())
    chooses_keys = saved.get("format") == "JSON" and saved["names"] == "chosen_keys"

    def was_met(column: dict[str, Any]) -> bool:
        return not chooses_keys or "keys" in column or "given" in column or "value" in column["evidence"].get("seen", ())
    return {each["name"].lower(): each["type"] for each in saved["columns"] if was_met(each)}


def _require_chosen_keys(plan: ScanPlan) -> None:
    met = _types_in(plan)
    for each in json.loads(plan.to_json())["columns"]:
        if each["name"].lower() not in met:
            raise ValueError(f"no file has the column {each['name']!r}")


def _notices_of(surveys: Sequence[_parts.Survey], plan: ScanPlan) -> list[str]:
    """Returns one notice for each column and cause.

    A file's notice about a column no longer holds if the other files gave the column another type.
    """
    final = _types_in(plan)
    alike: dict[str, list[str]] = {}
    lacking: dict[str, None] = {}
    for each in surveys:
        own = _types_in(each.plan)
        lacking.update(dict.fromkeys(name for name in final if own and name not in own))
        for notice in each.notices:
            column = found[1].lower() if (found := re.search(r'\("(.*?)"\): ', notice)) else ""
            if own.get(column) == final.get(column):
                alike.setdefault(column + re.sub(r'".*?"|\d', "", notice.partition(": ")[2]), []).append(notice)
    notices = [same[0] + (f" (likewise in {len(same) - 1:,} more)" if same[1:] else "") for same in alike.values()]
    missing = [f"not every file has {', '.join(map(repr, lacking))}; such a column is null where it is missing"]
    return notices + missing if lacking else notices


def read_csv(paths: StrPath | Sequence[StrPath], *, part_bytes: int = 128 << 20, **options: Unpack[Options]) -> dd.DataFrame:
    """Reads CSV or JSON Lines from paths, globs or URLs, with the columns and types that read_table would give.

    The workers inspect each file now, and find its record boundaries, so connect to a cluster
    first. The parts are read when they are computed. A compressed file is one part.
    """
    given = [paths] if isinstance(paths, (str, bytes, os.PathLike)) else list(paths)
    if not given or part_bytes < 1 or {"max_rows", "byte_range", "on_progress"} & options.keys():
        raise ValueError("read_csv needs a file and a positive part_bytes, and takes no max_rows, byte_range or on_progress")
    request = Request(given, options)
    settings = {name: value for name, value in options.items() if value is not None and name not in ("on_notice", "storage_options")}
    if "header" in settings and isinstance(settings["header"], int):
        settings["header"] = bool(settings["header"])  # The warning has been given.
    files: list[StoredFile] = [file for each in given for file in stored_files(os.fsdecode(each), options.get("storage_options"))]

    surveys: Sequence[_parts.Survey] = compute(*(_on_a_worker(_parts.survey, file, settings, part_bytes) for file in files))
    plan = merge(*(each.plan for each in surveys)) if "plan" not in settings else surveys[0].plan
    if settings.get("infer_from_all_rows", True):
        _require_chosen_keys(plan)
    for notice in _notices_of(surveys, plan):
        request.tell(notice)
    planned: _parts.Settings = {**settings, "plan": plan.to_json()}
    fields = pa.schema(read_table(bytearray(), **planned).schema)  # With no text, the plan alone gives the schema.
    parts = [_parts.Part(file, ends, each.notices) for file, each in zip(files, surveys) for ends in each.ranges] or [_parts.Part(files[0], None, [])]
    meta = fields.empty_table().to_pandas(types_mapper=pd.ArrowDtype)
    frame: dd.DataFrame = dd.from_map(_parts.read_part, parts, args=[planned, fields], meta=meta, label="millrace-read-csv", enforce_metadata=False)
    return frame


def to_csv(frame: dd.DataFrame, path: StrPath, **options: Unpack[WriteOptions]) -> list[str]:
    """Has the workers write one file for each partition, as write_table would, and returns the files' names.

    A `*` in `path` stands for the partition's number; a path without one is a folder. The name chooses the
    format and the compression, as in write_table. The files replace all the parts of an earlier run.
    """
    return write_frame(frame, path, options)
