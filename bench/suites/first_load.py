"""The first load of a new process, after the machine has been idle for long enough to let go of its free memory."""
import time
from collections.abc import Iterator
from functools import partial

from harness import Benchmark, Contender
from suite import FIVE, Suite

IDLE_SECONDS = 3


def in_new_process(suite: Suite, contender: Contender) -> Contender:
    def run() -> dict:
        worker = suite.native if contender.role == "ours" else suite.peers
        worker.close()  # What it holds would otherwise never go back to the system.
        time.sleep(IDLE_SECONDS)
        return worker.ask_fresh(*contender.run.args, **contender.run.keywords, rows_only="")

    return Contender(contender.label, run, contender.role)


def first_load(suite: Suite, name: str) -> list[Contender]:
    return [in_new_process(suite, each) for each in suite.load(suite.table(name)) if each.label in ("millrace", "polars")]


def benchmarks(suite: Suite) -> Iterator[Benchmark]:
    for name in FIVE:
        yield Benchmark(f"first load/{name}", partial(first_load, suite, name), rounds=3, warms_up=False)
