"""The flow on 1 to 32 workers, simulated in virtual time."""
from functools import partial
from typing import Iterator

from harness import Benchmark, Contender
from suite import FIVE, Suite

WORKERS = [f"{count} workers" for count in (8, 32)]


def simulated(suite: Suite, name: str) -> list[Contender]:
    return [suite.ours("simulate", "32 workers", fresh=True, file=suite.table(name), times=4)]


def benchmarks(suite: Suite) -> Iterator[Benchmark]:
    for name in [*FIVE, "wide"]:
        yield Benchmark(f"simulation/{name}", partial(simulated, suite, name), "times one worker", 1, WORKERS)
