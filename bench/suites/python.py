"""The Python package, as ./dev test python leaves it."""
import atexit
from functools import partial
from pathlib import Path

from harness import Benchmark, Contender, Worker
from suite import FIVE

BENCH = Path(__file__).resolve().parents[1]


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
    yield Benchmark("asyncio/loop lateness, p99", lateness, rounds=3)
    yield Benchmark("s3/20 ms a request", object_store, rounds=3)
