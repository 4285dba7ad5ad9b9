"""Loading access logs and logfmt."""
import random
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path

import make_json
from harness import Benchmark, Contender, Worker
from suite import Suite

AGENTS = [
    "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/{}.0.0.0 Safari/537.36",
    "Mozilla/5.0 (X11; Linux x86_64; rv:109.0) Gecko/20100101 Firefox/{}.0",
    "curl/8.{}.0",
]
PEERS = {
    "combined": {"polars": "polars_combined", "arrow": "arrow_combined", "duckdb": "duckdb_combined"},
    "logfmt": {"polars, split": "polars_logfmt_split", "polars, regex": "polars_logfmt", "duckdb, regex": "duckdb_logfmt"},
}


def combined_line(r: random.Random, at: datetime) -> str:
    client = ".".join(str(r.randrange(256)) for _ in range(4))
    referer = f"https://example.org/page/{r.randrange(999)}" if r.random() < 0.6 else "-"
    return (f'{client} - {r.choice(["-"] * 9 + ["ann"])} [{at:%d/%b/%Y:%H:%M:%S} +0100] "{r.choice(["GET", "GET", "POST"])} /api/items/{r.randrange(10**6)} HTTP/1.1" '
            f'{r.choice([200, 200, 200, 304, 404])} {r.randrange(10**5)} "{referer}" "{r.choice(AGENTS).format(r.randrange(100, 130))}"\n')


def logfmt_line(r: random.Random, at: datetime) -> str:
    message = " ".join(r.choices([*make_json.WORDS, '\\"ok\\"'], k=r.randint(2, 8)))
    user = f" user={r.randrange(10**7)}" if r.random() < 0.7 else ""
    return (f'time={at.isoformat(timespec="milliseconds")}Z level={r.choice(["info"] * 6 + ["warn", "error"])} msg="{message}" method={r.choice(["GET", "GET", "POST"])} '
            f"path=/api/items/{r.randrange(10**6)} status={r.choice([200, 200, 200, 304, 404])} ms={r.expovariate(0.02):.3f}{user}\n")


def loading(suite: Suite, name: str, line: Callable[[random.Random, datetime], str], **options: str) -> list[Contender]:
    def write(path: Path) -> None:
        r, start = random.Random(name), datetime(2024, 3, 1)
        body = "".join(line(r, start + timedelta(milliseconds=370 * row)) for row in range(min(80_000, 4000 * suite.megabytes)))
        make_json.repeat(path, body.encode(), suite.megabytes)

    path = suite.made(f"{name}-{suite.megabytes}.log", write)
    contenders = [suite.ours("read_table", file=path, **options)]
    if suite.peers:
        peers = Worker(suite.peers.command[0], "-W", "ignore", Path(__file__).parents[1] / "log_peers.py", str(suite.threads))
        contenders += [Contender(label, partial(peers.ask, way, file=path)) for label, way in PEERS[name].items()]
    return contenders


def benchmarks(suite: Suite) -> Iterator[Benchmark]:
    yield Benchmark("logs/access log", partial(loading, suite, "combined", combined_line, pattern="combined"), rounds=3, drops_slow_peers=True)
    yield Benchmark("logs/logfmt", partial(loading, suite, "logfmt", logfmt_line, format="logfmt"), rounds=3, drops_slow_peers=True)
