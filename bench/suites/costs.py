"""What small, odd and large inputs cost in time and memory."""
from harness import Benchmark


def benchmarks(suite):
    run, ours, table = suite.run, suite.ours, suite.table
    yield Benchmark("cost/stray quotes", lambda: [ours("read_table", "with", file=table("stray")), run("without", "read_table", "limit", file=table("no-stray"))])
    yield Benchmark("cost/ten times the input", lambda: [ours("read_batches", "1x", file=table("trips")), run("10x", "read_batches", "limit", file=table("trips", 10))])
    yield Benchmark("cost/recording a trace", lambda: [ours("read_table", "without", file=table("trips")), ours("read_table", "with", file=table("trips"), trace=suite.folder / "trace.json")])
    yield Benchmark("cost/1 KB file", lambda: [ours("one_small_file", **suite.small_files())])
    yield Benchmark("cost/10,000 small files", lambda: [ours("small_files", **suite.small_files()), run("plain loop", "small_files_loop", **suite.small_files())])
    yield Benchmark("memory/streaming", lambda: [ours("streaming_peak", f"{scale}x", fresh=True, file=table("trips", scale)) for scale in (1, 10)], "MB", 1)
    yield Benchmark("memory/read_table", lambda: [ours("table_peak", "peak", fresh=True, file=table("trips")), run("the columns", "table_peak", "limit", file=table("trips"), result=1)], "MB", 1)
