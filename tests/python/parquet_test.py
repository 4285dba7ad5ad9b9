"""write_table to Parquet, read back with DuckDB."""
import datetime
import io
import os
import shlex
import subprocess
import sys
from unittest import mock

import duckdb
import fsspec
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

import millrace
from millrace import _parquet
from samples import PackageTest, column, numbers


class Parquet(PackageTest):
    def setUp(self):
        super().setUp()
        self.out = self.folder / "out.parquet"

    def written(self):
        return duckdb.read_parquet(str(self.out)).fetchall()

    def group_rows(self):
        facts = pq.read_metadata(self.out)
        return [facts.row_group(at).num_rows for at in range(facts.num_row_groups)]

    def test_whatever_has_an_arrow_stream_is_written(self):
        path = self.file('{"n":1,"day":"2024-02-29","u":{"tags":["a"]},"k":"x"}\n{}\n', "in.jsonl")
        table = millrace.read_table(path, schema="k:category,day:date")
        for data in (table, millrace.read_batches(path, schema="day:date"), table.to_arrow(), pl.DataFrame(table), duckdb.read_json(str(path))):
            with self.subTest(type(data).__name__):
                millrace.write_table(data, self.out, sync=False)
                self.assertEqual(self.written(), [(1, datetime.date(2024, 2, 29), {"tags": ["a"]}, "x"), (None,) * 4])
        millrace.write_table(pd.DataFrame({"n": [1]}, index=["x"]), self.out)
        self.assertEqual(self.written(), [("x", 1)])
        millrace.write_table(table, self.out, flatten=True)
        self.assertEqual(pq.read_schema(self.out).names, ["n", "day", "u.tags", "k"])

    def test_no_rows_keep_their_columns(self):
        for data in (millrace.read_batches(self.file("a,b\n")), pa.table({"a": [1], "b": [2]}).schema.empty_table()):
            millrace.write_table(data, self.out)
            self.assertEqual((pq.read_schema(self.out).names, self.written()), (["a", "b"], []))

    def test_a_schema_that_changes_is_refused_with_advice_that_works(self):
        path = self.file('{"u":{"a":1}}\n' * 10_100 + '{"u":{"a":2,"b":3}}\n', "in.jsonl")
        with self.notices():
            changing = millrace.read_batches(path, allow_schema_change=True, chunk_bytes=16_384)
            self.assertRaisesRegex(ValueError, "set infer_from_all_rows", millrace.write_table, changing, self.out)
            millrace.write_table(millrace.read_batches(path, allow_schema_change=True, infer_from_all_rows=True), self.out, sync=False)
        self.assertEqual(self.written()[-1], ({"a": 2, "b": 3},))

    def test_row_groups_are_full_however_the_batches_are_cut(self):
        path = self.file(numbers(25_000))
        with mock.patch.object(_parquet, "_GROUP_ROWS", 10_000):
            for data in (millrace.read_batches(path, chunk_bytes=4096), millrace.read_table(path).to_arrow().combine_chunks()):
                millrace.write_table(data, self.out, sync=False)
                self.assertEqual((self.group_rows(), column(pq.read_table(self.out))), ([10_000, 10_000, 5000], list(range(25_000))))
        with mock.patch.object(_parquet, "_GROUP_BYTES", 80_000):
            millrace.write_table(pa.table({"n": range(25_000)}), self.out, sync=False)
        self.assertEqual(self.group_rows(), [10_000, 10_000, 5000])

    def test_a_late_fault_leaves_the_old_file_and_a_whole_one_keeps_its_mode_and_its_link(self):
        self.file("old", "real.parquet").chmod(0o640)
        self.out.symlink_to("real.parquet")
        late = millrace.read_batches(self.file(numbers(5000) + b"x,late\n"), schema="n:int64", chunk_bytes=4096)
        with mock.patch.object(_parquet, "_GROUP_ROWS", 1000):
            self.assertRaisesRegex(millrace.ParseError, "line 5002", millrace.write_table, late, self.out)
        self.assertEqual((self.out.read_text(), sorted(os.listdir(self.folder))), ("old", ["input.csv", "out.parquet", "real.parquet"]))
        millrace.write_table(pa.table({"n": [1]}), self.out)
        self.assertEqual((self.out.is_symlink(), self.out.stat().st_mode & 0o777, self.written()), (True, 0o640, [(1,)]))
        self.assertRaisesRegex(FileNotFoundError, "no/out.parquet", millrace.write_table, pa.table({"n": [1]}), self.folder / "no/out.parquet")

    def test_urls_file_objects_and_options(self):
        rows = pa.table({"n": [1]})
        millrace.write_table(rows, "memory://parquet/out.pq", compression="zstd", level=5)
        millrace.write_table(rows, memory := io.BytesIO(), format="parquet")
        for stored, codec in ((fsspec.filesystem("memory").cat("/parquet/out.pq"), "ZSTD"), (memory.getvalue(), "SNAPPY")):
            self.assertEqual((pq.read_table(io.BytesIO(stored)), pq.read_metadata(io.BytesIO(stored)).row_group(0).column(0).compression), (rows, codec))
        for wrong in ({"delimiter": ";"}, {"append": True}, {"compression": "xz"}):
            self.assertRaisesRegex(ValueError, "Parquet", millrace.write_table, rows, self.out, **wrong)
        self.assertRaisesRegex(TypeError, "did you mean level", millrace.write_table, rows, self.out, compression_level=1)

    def test_the_line_that_the_command_advises_does_the_same_conversion(self):
        path = self.file('title\nid|"a,b"|day|unused\n7|-|01/02/2024|x\n', "it's.csv")
        flags = ["--skip-rows", "1", "--columns", 'id,"a,b"', "--columns", "day", "--null", "-", "--schema", "id:string", "--date-format", "day=%d/%m/%Y", "--no-trim"]
        advice = self.run_command("convert", path, *flags, "--output", self.out, status=2).messages
        subprocess.run([sys.executable, *shlex.split(advice.partition("python3")[2])], check=True, timeout=60)
        self.assertEqual(self.written(), [("7", None, datetime.date(2024, 2, 1))])
