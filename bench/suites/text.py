"""Users' own parsers, the loader and encodings."""
import shutil
from functools import partial

from harness import Benchmark


def character_files(suite):
    def write(folder):
        folder.mkdir(exist_ok=True)
        for index in range(24):
            shutil.copyfile(suite.character_file(), folder / f"{index}.tsv")

    return {"folder": suite.made("characters", write)}


def benchmarks(suite):
    run, ours, many = suite.run, suite.ours, partial(character_files, suite)
    one = lambda: {"file": suite.character_file()}
    japanese = lambda: {"file": suite.cp932(), "encoding": "cp932"}
    yield Benchmark("text/character file", lambda: [ours("characters", "parse_file", **one()), ours("characters", "fold", fold=1, **one()), run("getline", "characters_getline", **one())])
    yield Benchmark("text/loader, 24 files", lambda: [ours("loader", "at once", **many()), run("one after another", "loader", in_turn=1, **many())], rounds=3)
    yield Benchmark("text/loader calls, p99", lambda: [ours("loader", calls=1, **many())], rounds=3)
    yield Benchmark("text/CP932", lambda: [ours("read_table", **japanese()), run("iconv alone, 1 thread", "iconv", "limit", **japanese())])
    yield Benchmark("text/gzip", lambda: [ours("read_table", file=suite.gzipped()), run("ISA-L alone", "inflate", "limit", file=suite.gzipped())])
