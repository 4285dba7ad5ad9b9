"""The Python package, as ./dev test python leaves it."""
import atexit
import os
import subprocess
from functools import partial
from pathlib import Path

import breadth_tables
from harness import Benchmark, Contender, Worker
from suite import FIVE

BENCH = Path(__file__).resolve().parents[1]
SHORT_PROGRAM = """import sys, time
start = time.perf_counter()
import {}
rows = len({}(sys.argv[1]))
print(time.perf_counter() - start, rows)
"""


def in_new_process(suite, size):
    """A short program, from before its import until it has the table."""
    path = suite.folder / "new-process.csv"
    path.write_text(breadth_tables.text_of(breadth_tables.orders, "csv", suite.asked.seed, size), encoding="utf-8")

    def run(reader):
        command = [suite.peers.command[0], "-c", SHORT_PROGRAM.format(reader.rpartition(".")[0], reader), path]
        seconds, rows = subprocess.check_output(command, text=True, env={**os.environ, "PYTHONPATH": str(BENCH.parent / "build-python/site")}).split()
        return {"value": float(seconds), "answer": rows}

    ours = Contender("millrace.read_table", partial(run, "millrace.read_table"), "ours")
    return [ours, *(Contender(reader, partial(run, reader)) for reader in ("polars.read_csv", "pyarrow.csv.read_csv"))]


def benchmarks(suite):
    if not suite.peers or not (BENCH.parent / "build-python/site").exists():
        return
    package = Worker(suite.peers.command[0], "-W", "ignore", BENCH / "package_peers.py", str(suite.threads))
    atexit.register(package.close)

    def run(label, name, table="trips", role="peer", **request):
        return Contender(label, partial(package.ask, name, file=suite.table(table), **request), role)

    def into_arrow(path):
        arrow = next(each for each in suite.load(path) if each.label == "arrow")
        ours = partial(suite.peers.ask, "millrace", **arrow.run.keywords)
        return [Contender("millrace.read_table", ours, "ours"), Contender("pyarrow.csv", arrow.run)]

    def into_pandas(table):
        return [run("read_table().to_pandas()", "into_pandas", table, "ours"), run("pandas.read_csv", "by_pandas", table, engine="c")]

    def lateness():
        return [run("read_table_async", "loop_lateness", role="ours", reader="millrace"), run("pyarrow.csv in a thread", "loop_lateness", reader="pyarrow")]

    def object_store():
        return [
            run("millrace.read_table", "from_store", role="ours", at_once=0),
            run("one range at a time", "from_store", role="ours", at_once=1),
            run("pyarrow.csv, its own S3", "pyarrow_from_store", client="own"),
            run("pyarrow.csv over s3fs", "pyarrow_from_store", client="s3fs"),
        ]

    for name in FIVE:
        yield Benchmark(f"python/{name}", lambda name=name: into_arrow(suite.table(name)))
    for name in FIVE:
        yield Benchmark(f"pandas/{name}", partial(into_pandas, name), rounds=3)
    for label, size in (("4 KB", 4000), ("1 MB", 10**6)):
        yield Benchmark(f"python, import and read/{label}", partial(in_new_process, suite, size))
    yield Benchmark("asyncio/loop lateness, p99", lateness, rounds=3)
    yield Benchmark("s3/20 ms a request", object_store, rounds=3)
