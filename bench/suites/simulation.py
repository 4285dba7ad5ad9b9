"""The real time that a simulation takes for a virtual day."""
from typing import Iterator

from harness import Benchmark
from suite import Suite


def benchmarks(suite: Suite) -> Iterator[Benchmark]:
    yield Benchmark("simulation/a day of retries", lambda: [suite.ours("virtual_day")])
