"""Finding the rows: the search beside a layout that is given, and rows_at beside a plain array."""
import shutil
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import make_data
import make_json
from harness import Benchmark, Contender
from suite import Suite


def small_file(suite: Suite) -> list[Contender]:
    path = suite.made("small-trips.csv", lambda path: make_data.write(path, "trips", 0.01))
    return [suite.ours("load_small_file", "found", file=path), suite.run("given", "load_small_file", file=path, given=1)]


def array_and_envelope(suite: Suite, scale: int) -> tuple[Path, Path]:
    megabytes = suite.megabytes * scale
    lines = suite.made(f"rides-{megabytes}.jsonl", lambda path: make_json.write(path, "rides", megabytes))
    array = suite.made(f"rides-array-{megabytes}.json", lambda path: make_json.write_array(path, lines))

    def wrap(path: Path) -> None:
        with array.open("rb") as rows, path.open("wb") as out:
            out.write(b'{"Records":')
            shutil.copyfileobj(rows, out)
            out.write(b"}")

    return array, suite.made(f"rides-envelope-{megabytes}.json", wrap)


def envelope(suite: Suite, scale: int, **more: object) -> list[Contender]:
    array, wrapped = array_and_envelope(suite, scale)
    return [suite.ours("stream_json_rows", "rows_at", file=wrapped, rows_at="Records", **more),
            suite.run("plain array", "stream_json_rows", file=array, **more)]


def benchmarks(suite: Suite) -> Iterator[Benchmark]:
    yield Benchmark("layouts/2,000 loads of a 10 KB file", partial(small_file, suite), rounds=7)
    yield Benchmark("layouts/rows in an envelope", partial(envelope, suite, 1), rounds=5)
    yield Benchmark("layouts-memory/rows in an envelope", partial(envelope, suite, 4, fresh=True, peak=1), "MB", 1, warms_up=False)
