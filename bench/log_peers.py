"""Polars, Arrow and DuckDB on access logs and logfmt, in each way that they offer. Speaks as peers.py does: log_peers.py THREADS

None of them has a reader for either format. They are told the keys and the types, and the files have no escape but \\" in logfmt.
"""
import json
import sys
import time
from collections.abc import Callable
from typing import Any

from peers import THREADS, checksum  # It sets the threads of Polars, so it comes first.

import duckdb
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

Load = tuple[Callable[[], Any], Callable[[Any], pa.Table]]

PARTS = ["client", "ident", "user", "clock", "zone", "request", "status", "bytes", "referer", "agent"]
COLUMNS = ["client", "ident", "user", "time", "request", "status", "bytes", "referer", "agent"]
TIME = "[%d/%b/%Y:%H:%M:%S%z]"
KEYS = {"time": "timestamp", "level": "word", "msg": "text", "method": "word", "path": "word", "status": "int64", "ms": "float64", "user": "int64"}
# The files have their keys in one order, so one expression finds them all. That is faster than one for each key.
LINE = r'^time=(?P<time>\S+) level=(?P<level>\S+) msg="(?P<msg>(?:[^"\\]|\\.)*)" method=(?P<method>\S+) path=(?P<path>\S+) status=(?P<status>\d+) ms=(?P<ms>\S+)(?: user=(?P<user>\d+))?$'


def by_duckdb(query: str, file: str) -> Load:
    """Counting every column converts every value but keeps none, which favours this peer."""
    connection = duckdb.connect(config={"threads": THREADS})
    connection.execute("set enable_progress_bar=false")
    return (lambda: connection.execute(f"select count(columns(*)) from ({query})", [file]).fetchone(),
            lambda _: connection.execute(query, [file]).fetch_arrow_table())


def duckdb_combined(file: str) -> Load:
    types = {name: "BIGINT" if name in ("status", "bytes") else "VARCHAR" for name in PARTS}
    return by_duckdb(f"""select client, ident, "user", epoch_us(strptime(clock || zone, '{TIME}')), request, status, bytes, referer, agent
        from read_csv(?, header=false, auto_detect=false, delim=' ', quote='"', escape='"', nullstr='-', columns={types})""", file)


def polars_combined(file: str) -> Load:
    types = {name: pl.Int64 if name in ("status", "bytes") else pl.String for name in PARTS}
    at = (pl.col("clock") + pl.col("zone")).str.to_datetime(TIME, time_unit="us").alias("time")
    scan = pl.scan_csv(file, has_header=False, separator=" ", null_values="-", schema=types).with_columns(at).select(COLUMNS)
    return lambda: scan.collect(engine="streaming"), lambda frame: frame.to_arrow()


def arrow_combined(file: str) -> Load:
    def load() -> pa.Table:
        types = {name: pa.int64() if name in ("status", "bytes") else pa.string() for name in PARTS}
        parts = pa.csv.read_csv(file, pa.csv.ReadOptions(column_names=PARTS), pa.csv.ParseOptions(delimiter=" "),
                                pa.csv.ConvertOptions(column_types=types, null_values=["-"], strings_can_be_null=True))
        at = pc.strptime(pc.binary_join_element_wise(parts["clock"], parts["zone"], ""), TIME, "us")
        return parts.append_column("time", at).select(COLUMNS)

    return load, lambda table: table


def duckdb_logfmt(file: str) -> Load:
    typed = {"timestamp": "epoch_us(pairs.{}::TIMESTAMP)", "word": "pairs.{}", "text": "replace(pairs.{}, '\\\"', '\"')",
             "int64": "nullif(pairs.{}, '')::BIGINT", "float64": "pairs.{}::DOUBLE"}
    return by_duckdb(f"""select {", ".join(typed[kind].format(key) for key, kind in KEYS.items())} from (select regexp_extract(line, '{LINE}', {list(KEYS)}) as pairs
        from read_csv(?, header=false, auto_detect=false, delim='\t', quote='', escape='', columns={{'line': 'VARCHAR'}}))""", file)


def polars_typed(pairs: pl.LazyFrame) -> Load:
    typed = pairs.with_columns(pl.col("time").str.to_datetime("%Y-%m-%dT%H:%M:%S%.3fZ", time_unit="us", cache=False), pl.col("status", "user").cast(pl.Int64),
                               pl.col("ms").cast(pl.Float64), pl.col("msg").str.replace_all('\\"', '"', literal=True))
    return lambda: typed.collect(engine="streaming"), lambda frame: frame.to_arrow()


def polars_lines(file: str) -> pl.LazyFrame:
    return pl.scan_csv(file, has_header=False, separator="\t", quote_char=None, schema={"line": pl.String})


def polars_logfmt(file: str) -> Load:
    return polars_typed(polars_lines(file).select(pl.col("line").str.extract_groups(LINE)).unnest("line"))


def polars_logfmt_split(file: str) -> Load:
    """Without a regular expression. It is right only because no value of these files holds an equals sign."""
    pieces = polars_lines(file).select(pl.col("line").str.split_exact("=", len(KEYS)).struct.rename_fields(["start", *KEYS])).unnest("line")
    values = [pl.col(key).str.strip_suffix(f" {following}") for key, following in zip(KEYS, [*list(KEYS)[1:], ""])]
    return polars_typed(pieces.select(values).with_columns(pl.col("msg").str.strip_prefix('"').str.strip_suffix('"')))


def serve() -> None:
    pa.set_cpu_count(THREADS)
    ways = {each.__name__: each for each in (duckdb_combined, polars_combined, arrow_combined, duckdb_logfmt, polars_logfmt, polars_logfmt_split)}
    answers: dict[str, str] = {}
    for line in sys.stdin:
        name, file = line.rstrip("\n").split("\tfile=")
        try:
            load, as_arrow = ways[name](file)
            start = time.perf_counter()
            loaded = load()
            seconds = time.perf_counter() - start
            if line not in answers:
                answers[line] = checksum(as_arrow(loaded))
            del loaded
            reply: dict[str, object] = {"value": seconds, "answer": answers[line]}
        except Exception as failure:  # A peer that cannot read a file is a result, not a reason to stop.
            reply = {"error": str(failure).splitlines()[0][:200]}
        print(json.dumps(reply), flush=True)


serve()
