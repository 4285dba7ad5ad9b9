"""Loading JSON Lines, with types inferred."""
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import make_json
from harness import Benchmark, Contender
from suite import Suite

REAL_FILES = Path(__file__).resolve().parents[3] / "shared/data/json"


def lines_file(suite: Suite, name: str, scale: int = 1) -> Path:
    megabytes = suite.megabytes * scale
    if name in make_json.FILES:
        return suite.made(f"{name}-{megabytes}.jsonl", lambda path: make_json.write(path, name, megabytes))
    body = (REAL_FILES / f"{name}.jsonl").read_bytes()
    return suite.made(f"{name}-{megabytes}.jsonl", lambda path: make_json.repeat(path, body, megabytes))


def array_file(suite: Suite) -> Path:
    lines = lines_file(suite, "events")
    return suite.made(f"events-{suite.megabytes}.json", lambda path: make_json.write_array(path, lines))


def keys_file(suite: Suite, count: int) -> Path:
    return suite.made(f"keys-{count}.jsonl", lambda path: make_json.write_distinct_keys(path, count))


def loading(suite: Suite, name: str) -> list[Contender]:
    path = lines_file(suite, name)
    contenders = [suite.ours("read_json", file=path)]
    if suite.peers:
        contenders += [Contender(peer, partial(suite.peers.ask, peer, file=path, format="jsonl")) for peer in ("polars", "arrow", "duckdb")]
    return contenders


def layouts(suite: Suite) -> list[Contender]:
    return [suite.ours("read_json", "lines", file=lines_file(suite, "events")), suite.ours("read_json", "one array", file=array_file(suite))]


def streaming(suite: Suite) -> list[Contender]:
    files = {"lines, ten times the size": lines_file(suite, "events", 10), "one array": array_file(suite)}
    return [suite.ours("streaming_peak", label, fresh=True, file=path) for label, path in files.items()]


def distinct_keys(suite: Suite, contender: str) -> list[Contender]:
    sizes = [(100_000, "ours"), (1_000_000, "limit")]
    return [suite.run(f"{count:,} keys", contender, role, fresh=True, file=keys_file(suite, count)) for count, role in sizes]


def benchmarks(suite: Suite) -> Iterator[Benchmark]:
    for name in make_json.FILES:
        yield Benchmark(f"jsonl/{name}", partial(loading, suite, name))
    for path in sorted(REAL_FILES.glob("*.jsonl")):
        yield Benchmark(f"jsonl-real/{path.stem}", partial(loading, suite, path.stem), rounds=3)
    yield Benchmark("jsonl-costs/layouts", partial(layouts, suite))
    yield Benchmark("jsonl-costs/streaming memory", partial(streaming, suite), unit="MB", rounds=1)
    yield Benchmark("jsonl-costs/distinct keys", partial(distinct_keys, suite, "read_json"), rounds=3)
    yield Benchmark("jsonl-costs/distinct keys, memory", partial(distinct_keys, suite, "table_peak"), unit="MB", rounds=1)
