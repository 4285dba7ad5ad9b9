"""The Python package."""
from functools import partial

from harness import Benchmark, Contender
from suite import FIVE


def benchmarks(suite):
    def contenders(path):
        arrow = next(each for each in suite.load(path) if each.label == "arrow")
        ours = partial(suite.peers.ask, "millrace", **arrow.run.keywords)
        return [Contender("millrace.read_table", ours, "ours"), Contender("pyarrow.csv", arrow.run)]

    if suite.peers and (suite.folder.parent.parent / "build-python/site").exists():
        for name in FIVE:
            yield Benchmark(f"python/{name}", lambda name=name: contenders(suite.table(name)))
