"""The same table in other spellings of its dates and numbers, each proven by its column."""
import re
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import make_data
from harness import Benchmark, Contender
from suite import Suite


def day_first(text: bytes) -> bytes:
    return re.sub(rb"(\d{4})-(\d\d)-(\d\d)", rb"\3/\2/\1", text)


def decimal_commas(text: bytes) -> bytes:
    return text.translate(bytes.maketrans(b",.", b";,"))


def contenders(suite: Suite, name: str) -> list[Contender]:
    def respelled(label: str, respell: Callable[[bytes], bytes]) -> Contender:
        def write(path: Path) -> None:
            make_data.write(path, name, min(suite.megabytes, make_data.BODY_BYTES // 1_000_000))
            header, body = respell(path.read_bytes()).split(b"\n", 1)
            make_data.repeat(path, header + b"\n", body, suite.megabytes)

        return suite.ours("read_table", label, file=suite.made(f"{name}-{respell.__name__}-{suite.megabytes}.csv", write))

    others = [respelled("decimal commas", decimal_commas), *([respelled("day first", day_first)] if name == "trips" else [])]
    return [suite.ours("read_table", "plain", file=suite.table(name)), *others]


def benchmarks(suite: Suite) -> Iterator[Benchmark]:
    for name in ("trips", "floats"):
        yield Benchmark(f"spelling/{name}", partial(contenders, suite, name))
