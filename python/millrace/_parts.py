"""The work that Dask's workers do: looking a file over, and reading one part of it."""
from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import pandas as pd
import pyarrow as pa

from . import ParseError, SplitPoint, read_batches, read_table, split_points
from ._errors import warn
from ._stored import StoredFile

Settings = dict[str, Any]  # Options, which are taken apart and put together by name here.
_BY_COLUMN = ("schema", "columns", "required", "column_formats")
_OPTIONAL_START = re.compile(r"[^.]*(\?|\[])\.")  # `u?.id` and `u[].id` hold where there is no u.


@dataclass(frozen=True)
class Survey:
    file: Any  # A StoredFile, which read_table takes though it does not say so.
    options: Settings  # Without the columns that this file lacks.
    lacks: set[str]
    first_types: dict[str, str]  # Those that a part gets by itself, from the start of the file.
    types: dict[str, str]
    fields: pa.Schema
    ranges: list[tuple[SplitPoint, SplitPoint] | None]
    notices: list[str]
    is_empty: bool  # It has no columns and no rows. A file of `{}` has rows.
    hidden: set[str]  # Late keys such as "u.id" beside a struct u. A schema cannot name them, so the file is one part.

    @property
    def own(self) -> list[str]:
        return [name for name in self.types if name != self.options.get("path_column")]


def with_plain_columns(options: Mapping[str, Any]) -> Settings:
    """The same options, with a mapping or a list wherever columns are named."""
    plain = {name: value for name, value in options.items() if value is not None}
    if isinstance(plain.get("schema"), str):
        plain["schema"] = dict(read_table(bytearray(), schema=plain["schema"]).schema)  # With no text, the schema is all.
    for name in ("columns", "required"):
        if name in plain:
            plain[name] = [plain[name]] if isinstance(plain[name], str) else list(plain[name])
    return plain


def nested_in(types: Mapping[str, str]) -> set[str]:
    return {name for name, kind in types.items() if kind.startswith(("struct<", "list<", "json"))}


def _leads_into(path: str, columns: Collection[str]) -> bool:
    """Whether it goes on from one of them, as `u.id`, `u?.id` and `u[].id` do from `u`."""
    return any(path[:at] in columns for at, mark in enumerate(path) if mark in ".?[")


def _is_about(name: str, columns: Collection[str], nested: Collection[str]) -> bool:
    return name.lower() in map(str.lower, columns) or _leads_into(name, nested)


def _named(options: Settings) -> set[str]:
    return {name for option in _BY_COLUMN for name in options.get(option, ())}


def _without(options: Settings, names: Collection[str]) -> Settings:
    kept = dict(options)
    for option in options.keys() & _BY_COLUMN:
        present = [name for name in options[option] if name not in names]
        kept[option] = {name: options[option][name] for name in present} if isinstance(options[option], Mapping) else present
    return {name: value for name, value in kept.items() if value or name not in _BY_COLUMN}


def _first_types(file: Any, options: Settings) -> dict[str, str]:
    start: Settings = {**options, "infer_from_all_rows": False, "on_notice": lambda _: None}
    return dict(read_batches(file, **start).schema)


def _absent(file: StoredFile, options: Settings) -> set[str]:
    """The names in the options that the start of the file does not have."""
    bare = _without(options, _named(options))
    types = _first_types(file, bare)
    absent = set()
    for name in options.get("columns", ()):
        # Only the reader knows what a path finds, or a key where the rows are kept whole.
        if name not in types and ("." in name or "$" in (name, *types)):
            try:
                types.update(_first_types(file, {**bare, "columns": [name]}))
            except ValueError:
                absent.add(name)
    nested = nested_in(types)
    return absent | {name for name in _named(options) if not _is_about(name, types, nested)}


def _fit_to_file(file: StoredFile, options: Settings, is_one_of_many: bool) -> tuple[Settings, set[str], dict[str, str]]:
    """Among many files, one may lack a column that the options name."""
    demanded = {name for name in options.get("required", ()) if not _OPTIONAL_START.match(name)}
    try:
        first_types = _first_types(file, options)
    except ValueError:
        lacks = _absent(file, options)
        if not lacks or lacks & demanded or not options.get("header", True):
            raise
        fitted = _without(options, lacks)
        return fitted, lacks, _first_types(file, fitted)
    # A path into a struct that only other files have would become a column of this one.
    paths = {name for name in _named(options) - demanded if "." in name and name in first_types}
    if is_one_of_many and paths and "columns" not in options and options.get("header", True):
        keys = _first_types(file, _without(options, _named(options)))
        broken = {name for name in options.get("required", ()) if _leads_into(name, nested_in(keys))}  # As `u?.id` is by `{"u":{}}`.
        options = _without(options, {name for name in paths - broken if not _is_about(name, keys, ())})
        first_types = _first_types(file, options)
    return options, set(), first_types


def survey(file: Any, options: Settings, part_bytes: int, is_one_of_many: bool) -> Survey:
    options, lacks, first_types = _fit_to_file(file, options, is_one_of_many)
    notices: list[str] = []
    whole: Settings = {"infer_from_all_rows": True, **options, "on_notice": notices.append}
    schema = read_batches(file, **whole).schema
    ranges: list[tuple[SplitPoint, SplitPoint] | None] = [None]
    nested = nested_in(schema)
    hidden = {name for name in schema if name not in first_types and _leads_into(name, nested)}
    if (file.size or 0) > part_bytes and not hidden:
        try:
            ranges = list(pairwise(split_points(file, file.size // part_bytes + 1, **whole)))
        except ValueError as refusal:  # It is compressed, or for another reason can be read only from its start.
            if isinstance(refusal, ParseError):
                raise
    is_empty = not schema.keys() - {options.get("path_column")} and not any(read_batches(file, **whole))
    return Survey(file, options, lacks, first_types, dict(schema), pa.schema(schema), ranges, notices, is_empty, hidden)


def settle(files: Any, options: Settings, names: list[str], nested: set[str]) -> tuple[dict[str, str], pa.Schema, list[str]]:
    """The types of some columns over several files. Only their values can tell whether int64 fits in float64."""
    notices: list[str] = []
    others = {name for name in _named(options) if not _is_about(name, names, nested.intersection(names))}
    narrowed = _without(options, others) if options.get("header", True) else options
    together: Settings = {**narrowed, "columns": names, "infer_from_all_rows": True, "on_notice": notices.append}
    schema = read_batches(files, **together).schema
    return dict(schema), pa.schema(schema), notices


@dataclass(frozen=True)
class Part:
    found: Survey
    byte_range: tuple[SplitPoint, SplitPoint] | None

    def __dask_tokenize__(self) -> object:
        return self.found.file.identity, self.byte_range, repr(sorted(self.found.options.items()))


def _columns_to_convert(found: Survey, wanted: Collection[str]) -> list[str] | None:
    """None leaves the choice as the caller made it. Naming them all would hide a key that the survey did not see."""
    required = found.options.get("required", ())
    chosen = [name for name in found.own if name in wanted or any(_is_about(each, [name], [name]) for each in required)] or found.own[:1]
    # A column that can cost a row must be read, or the rows would depend on the columns that are used.
    may_cost_rows = found.options.get("on_error") == "skip"
    # A key that comes late could be taken for the whole row, for a path, or for an early key of another case.
    nested, spellings = nested_in(found.types), Counter(map(str.lower, found.own))
    is_ambiguous = any(name == "$" or _leads_into(name, nested) or spellings[name.lower()] > 1 for name in chosen)
    return None if may_cost_rows or is_ambiguous or chosen == found.own else chosen


def _part_schema(found: Survey, types: Mapping[str, str]) -> dict[str, str]:
    """Types that a part finds by itself are left to it: given a struct, it would pass over a late member in silence."""
    has_late_key = found.types.keys() != found.first_types.keys()  # Then every name is given, so that none is taken for another.
    settled = {name: types[name] for name in found.own if name in types and (has_late_key or types[name] != found.first_types[name])}
    given = found.options.get("schema", {})
    spelled = {name.lower(): name for name in given if name not in found.types}
    return {**given, **{spelled.get(name.lower(), name): kind for name, kind in settled.items() if name not in found.hidden}}


def read_part(part: Part, types: Mapping[str, str], fields: pa.Schema, columns: Sequence[str] | None = None) -> pd.DataFrame:
    """Dask passes as `columns` those that it needs, which may be all."""
    found, wanted = part.found, list(types if columns is None else columns)

    def tell_if_new(notice: str) -> None:
        if notice not in found.notices:
            warn(notice)

    settings: Settings = {**found.options, "schema": _part_schema(found, types) or None, "byte_range": part.byte_range}
    settings.update(infer_from_all_rows=bool(found.hidden), on_notice=tell_if_new)
    if chosen := _columns_to_convert(found, set(wanted)):
        settings["columns"] = chosen
    # read_table would widen a whole file to types or columns that the frame does not have.
    rows = read_batches(found.file, **settings).to_arrow()
    present = set(rows.column_names)
    for name in wanted:
        if name not in present:
            rows = rows.append_column(fields.field(name), pa.nulls(rows.num_rows, fields.field(name).type))
    frame: pd.DataFrame = rows.select(wanted).to_pandas(types_mapper=pd.ArrowDtype)
    return frame
