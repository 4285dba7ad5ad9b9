"""Loading CSV tables."""
from functools import partial

import make_data
from harness import Benchmark
from suite import FIVE, RUNWAYS, SHAPES, STAGES

GRAMMARS = {
    "bars": (make_data.with_bars, {"delimiter": "||"}),
    "blanks": (make_data.with_blanks, {"delimiter": "whitespace"}),
    "postgres": (make_data.as_postgres, {"dialect": "postgres"}),
}


def records(suite, path):
    ours, *others = suite.records(path)
    return [ours, *suite.ready_peers("read_records", file=path, threads=1), *others]


def grammars(suite, name):
    """The same rows with commas, and in each other grammar."""
    schema = make_data.TABLES[name][1]
    contenders = [suite.ours("read_table", "commas", file=suite.table(name), schema=schema)]
    for label, (respell, options) in GRAMMARS.items():
        write = partial(make_data.write_respelled, name=name, megabytes=suite.megabytes, respell=respell)
        path = suite.made(f"{name}-{label}-{suite.megabytes}.csv", write)
        contenders.append(suite.ours("read_table", label, file=path, schema=schema, **options))
    return contenders


def benchmarks(suite):
    for group, names, contenders in [
        ("table", FIVE, suite.load),
        ("shape", SHAPES + ["runways"] * RUNWAYS.exists(), suite.load),
        ("records", FIVE, partial(records, suite)),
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
    for name in FIVE:
        yield Benchmark(f"grammar/{name}", partial(grammars, suite, name))
