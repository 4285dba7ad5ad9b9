"""Keyword arguments."""
import os
import subprocess
import sys
import typing

import pyarrow as pa

import millrace
from millrace import _native
from samples import ROOT, PackageTest, column, numbers

USAGE = """
import millrace

async def rows() -> int:
    table = await millrace.read_table_async(["a.csv"], on_progress=lambda now: now.bytes_done + 1)
    return len(table) + sum([len(batch) async for batch in millrace.read_batches(memoryview(b""))])

millrace.read_table("a.csv", delimeter=";")  # type: ignore[call-arg]
millrace.read_table("a.csv", on_error="ignore")  # type: ignore[arg-type]
"""


def kinds_in(hint):
    return set(typing.get_args(hint) or [hint])


class Options(PackageTest):
    def check_annotations(self, annotated, table, others):
        hints = typing.get_type_hints(annotated)
        self.assertEqual(set(hints), {name for name, _, _ in table} | others)
        plain = {"text": str, "truth": bool, "count": int, "size": int | str}
        for name, takes, placeholder in table:
            if takes == "choice":
                by_pyarrow = ["parquet"] if (annotated, name) == (millrace.WriteOptions, "format") else []
                self.assertEqual(typing.get_args(hints[name]), (*placeholder.split("|"), *by_pyarrow), name)
            elif takes in plain:
                self.assertLessEqual(kinds_in(plain[takes]), kinds_in(hints[name]), name)  # Python may take an object too.

    def test_the_annotations_are_those_of_the_librarys_table(self):
        self.check_annotations(millrace.Options, _native.read_options(), {"byte_range", "follow", "on_progress", "on_notice", "storage_options"})
        self.check_annotations(millrace.WriteOptions, _native.write_options(), {"on_notice", "storage_options"})

    def test_mypy_passes_the_package_and_right_calls_and_refuses_wrong_ones(self):
        command = [sys.executable, "-m", "mypy", "--cache-dir", os.devnull, "python/millrace", self.file(USAGE, "usage.py")]
        checked = subprocess.run(command, capture_output=True, text=True, cwd=ROOT)
        self.assertEqual(checked.returncode, 0, checked.stdout + checked.stderr)

    def test_a_wrong_name_suggests_the_right_one(self):
        for wrong, right in (("delimeter", "delimiter"), ("sep", "delimiter"), ("usecols", "columns"), ("on_progres", "on_progress"), ("null", "null_words")):
            with self.assertRaisesRegex(TypeError, f"{wrong}.*did you mean {right}"):
                millrace.read_batches("unused.csv", **{wrong: "x"})

    def test_a_wrong_value_is_refused_before_anything_is_read(self):
        async def lazy(_):
            pass

        self.assertRaisesRegex(ValueError, "on_error takes", millrace.read_batches, "unused.csv", on_error="ignore")
        self.assertRaisesRegex(TypeError, "delimiter takes a string", millrace.read_batches, "unused.csv", delimiter=b";")
        self.assertRaisesRegex(TypeError, "columns takes", millrace.read_batches, "unused.csv", columns=[0])
        self.assertRaisesRegex(TypeError, "never awaited", millrace.read_batches, "unused.csv", on_progress=lazy)

    def test_one_string_stands_for_a_list_of_one(self):
        self.assertEqual(column(millrace.read_table(self.file('"a,b",c\n1,2\nn/a,3\n'), null_words="n/a", columns="a,b"), "a,b"), [1, None])

    def test_the_headers_of_pandas_get_a_warning(self):
        for header, rows, warned in ((None, 1, "header=False"), (0, 2, "header=True"), (True, 1, None), (False, 2, None)):
            with self.notices() as told:
                self.assertEqual(len(millrace.read_table(self.file("a,b\nx,y\n"), header=header)), rows)
            self.assertEqual([each.rpartition("pass ")[2] for each in told if "pandas" in each], [warned] if warned else [])

    def test_progress_rises_to_the_size(self):
        path = self.file(numbers(20_000))
        for read in (millrace.read_table, millrace.read_batches):
            seen = []
            pa.table(read(path, chunk_bytes=8192, on_progress=seen.append))
            self.assertGreater(len(seen), 10)
            self.assertEqual((seen, seen[-1]), (sorted(seen), (path.stat().st_size,) * 2))

    def test_an_exception_from_on_progress_ends_the_read(self):
        def refuse(now):
            raise LookupError(now)

        with self.assertRaises(LookupError) as raised:
            millrace.read_table(self.pipe(numbers(3))[0], schema="n:int64,word:string", delimiter=",", on_progress=refuse)
        self.assertIsNone(raised.exception.args[0].bytes_total)

    def test_on_notice_takes_the_place_of_warnings(self):
        heard = []
        with self.notices() as told:
            table = millrace.read_table(self.file("a,a\n1,2\n"), on_notice=heard.append)
        self.assertEqual((told, len(heard), table.notices), ([], 1, heard))
