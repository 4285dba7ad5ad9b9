"""Loading CSV tables."""
from harness import Benchmark
from suite import FIVE, RUNWAYS, SHAPES, STAGES


def benchmarks(suite):
    for group, names, contenders in [
        ("table", FIVE, suite.load),
        ("shape", SHAPES + ["runways"] * RUNWAYS.exists(), suite.load),
        ("records", FIVE, suite.records),
        ("vary", FIVE, suite.variations),
        ("stages", FIVE, suite.stages),
    ]:
        for name in names:
            yield Benchmark(
                f"{group}/{name}",
                lambda name=name, contenders=contenders: contenders(suite.table(name)),
                rounds=3 if group == "records" else None,
                details=STAGES if group == "stages" else [],
            )
