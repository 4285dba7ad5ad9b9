"""write_table as a Python function. The formats have their own tests."""
import bz2
import gzip
import io
import lzma
import os
import re
import signal
import subprocess
import sys
import uuid
import zipfile

import duckdb
import fsspec
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

import millrace
from samples import PackageTest, numbers

ROWS = {"n": [1, None], "word": ["a,b", ""]}
TEXT = b'n,word\n1,"a,b"\n,""\n'


class WriteTable(PackageTest):
    def test_whatever_has_an_arrow_stream_is_written(self):
        rows, source = pa.table(ROWS), self.file(TEXT)
        with_row_numbers = rows.to_pandas(types_mapper=pd.ArrowDtype).set_axis([7, 3])
        for data in (rows, rows.to_reader(), pl.DataFrame(ROWS), with_row_numbers, duckdb.sql("from rows"), millrace.read_table(source), millrace.read_batches(source)):
            with self.subTest(type(data).__name__):
                millrace.write_table(data, self.folder / "out.csv", sync=False)
                self.assertEqual((self.folder / "out.csv").read_bytes(), TEXT)

    def test_a_folder_or_a_pattern_leaves_the_output_out(self):
        for day in (1, 2):
            (self.folder / f"day={day}").mkdir()
        self.file("n\n10\n", "day=1/all.csv")
        with zipfile.ZipFile(self.folder / "day=2/more.zip", "w") as archive:
            archive.writestr("a.csv", "n\n20\n")
            archive.writestr("inner/b.csv", "n\n30\n")
        for name, read in (("all.csv", millrace.read_table), ("all.parquet", pq.read_table)):
            for given in (self.folder, self.folder / "**/*"):
                for _ in range(2):
                    millrace.write_table(millrace.read_batches(given), self.folder / name, sync=False)
                    self.assertEqual(pa.table(read(self.folder / name)).to_pydict(), {"n": [10, 20, 30], "day": [1, 2, 2]}, (name, given))
            (self.folder / name).unlink()

    def test_a_folder_in_a_store_leaves_the_output_out(self):
        store, folder = fsspec.filesystem("memory"), f"memory://{uuid.uuid4()}"
        store.pipe(f"{folder}/day=1/a.csv", b"n\n10\n")
        for _ in range(2):
            millrace.write_table(millrace.read_batches(folder), f"{folder}/all.csv")
            self.assertEqual(store.cat(f"{folder}/all.csv"), b"n,day\n10,1\n")

    def test_the_output_is_read_only_if_it_is_named(self):
        path = self.file("n\n1\n", "all.csv")
        with self.assertRaisesRegex(ValueError, "only file that was found is the output"):
            millrace.write_table(millrace.read_batches(self.folder), path)
        self.file("n\n2\n", "b.csv")
        with self.assertRaisesRegex(ValueError, "among the files that are followed"):
            millrace.write_table(millrace.read_batches(self.folder / "*.csv", follow="once"), path)
        millrace.write_table(millrace.read_batches([path, self.folder / "b.csv"]), path, sync=False)
        self.assertEqual(path.read_text(), "n\n1\n2\n")

    def test_a_pandas_index_is_written_first_unless_it_only_numbers_the_rows(self):
        frame = pd.DataFrame({"a": [5, 9]})
        for data, text in (
            (frame.rename_axis("id"), b"id,a\n0,5\n1,9\n"),
            (frame.set_axis(pd.MultiIndex.from_tuples([(1, "x"), (7, "y")], names=[None, "id"])), b"id,a\nx,5\ny,9\n"),
            (frame.set_index("a", drop=False), b"a\n5\n9\n"),
            (frame.set_axis(["x", "y"]), b"index,a\nx,5\ny,9\n"),
            (frame.set_axis(pd.period_range("2024-01", periods=2, freq="M")), b"index,a\n2024-01,5\n2024-02,9\n"),
            (frame.set_axis(pd.date_range("2024-01-01", periods=2)), b"index,a\n2024-01-01T00:00:00,5\n2024-01-02T00:00:00,9\n"),
            (frame.set_axis(pd.MultiIndex.from_tuples([("x", 0.5), ("y", 1.5)])), b"level_0,level_1,a\nx,0.5,5\ny,1.5,9\n"),
            (frame.set_axis(["x", "y"]).rename(columns={"a": "index"}), b"level_0,index\nx,5\ny,9\n"),
            (frame.set_axis([2024, "All"]).set_axis([0], axis=1), b"index,0\n2024,5\nAll,9\n"),
            (frame[frame.a > 9], b"a\n"),
        ):
            millrace.write_table(data, memory := io.BytesIO())
            self.assertEqual(memory.getvalue(), text)

    def test_a_lone_column_keeps_its_name_its_index_and_its_meaning(self):
        months = pd.Series(pd.period_range("2024-01", periods=1, freq="M"), name="month")
        for data, text in (
            (months, b"month\n2024-01\n"),
            (pd.Index(months), b"month\n2024-01\n"),
            (pa.table(months.to_frame())["month"], b"column_1\n2024-01\n"),
            (pd.Series({"x": 1}), b"index,column_1\nx,1\n"),
            (pd.Series(["x", "x"], name="k").value_counts(), b"k,count\nx,2\n"),
            (pl.Series("weight", [1]), b"weight\n1\n"),
        ):
            millrace.write_table(data, memory := io.BytesIO())
            self.assertEqual(memory.getvalue(), text)

    def test_an_index_that_differs_from_the_column_of_its_name_is_refused(self):
        counts = pd.DataFrame({"k": ["x", "x", "y"]}).groupby("k").agg({"k": "count"})
        self.assertRaisesRegex(ValueError, "both named 'k'.*rename_axis", millrace.write_table, counts, io.BytesIO())
        same = pd.DataFrame({"k": ["x", None], "n": pd.array([1, None], "Int64"), "day": pd.to_datetime(["2024-02-29", None])})
        millrace.write_table(same.set_index(["k", "n", "day"], drop=False), memory := io.BytesIO(), null_word="NA")
        self.assertRegex(memory.getvalue(), b"^k,n,day\nx,1,2024-02-29.*\nNA,NA,NA\n$")

    def test_periods_and_intervals_are_written_as_pandas_writes_them(self):
        months = pd.PeriodIndex(["2024-01", None, "1969-12"], freq="M", name="month")
        frame = pd.DataFrame({
            "quarter": months.asfreq("Q"), "kind": pd.Categorical(months), "bin": pd.cut([1, 9, 3], [0, 2, 4]),
            "span": pd.arrays.IntervalArray.from_tuples([(0, 1.5), None, (2, 3)], closed="left"),
            "stay": pd.interval_range(pd.Timestamp("2024-01-01"), periods=3),
        }, index=months)
        for data in (frame, pa.Table.from_pandas(frame.reset_index()), pa.RecordBatch.from_pandas(frame.reset_index())):
            millrace.write_table(data, memory := io.BytesIO())
            self.assertEqual(memory.getvalue().decode(), frame.to_csv())

    def test_bool8_and_uuids_are_written_as_they_are_meant_and_what_cannot_be_converted_is_refused(self):
        flags = pa.ExtensionArray.from_storage(pa.bool8(), pa.array([2, 0, None], pa.int8()))
        millrace.write_table(pa.table({"flag": flags}).to_reader(), memory := io.BytesIO(), format="jsonl")
        self.assertEqual(memory.getvalue(), b'{"flag":true}\n{"flag":false}\n{"flag":null}\n')
        millrace.write_table(pa.table({"id": pa.array([uuid.UUID(int=2**127 + 10).bytes], pa.uuid())}), memory := io.BytesIO())
        self.assertEqual(memory.getvalue().decode(), f"id\n{uuid.UUID(int=2**127 + 10)}\n")
        months = pa.array(pd.period_range("2024-01", periods=3, freq="M").array)
        unregistered = pa.schema([pa.field("a", pa.int64(), metadata={"ARROW:extension:name": "pandas.period"})])
        for data in (pa.table({"a": pa.ListArray.from_arrays([0, 3], months)}), pa.table({"a": [648]}, unregistered)):
            self.assertRaisesRegex(ValueError, "pandas.period.*text first", millrace.write_table, data, io.BytesIO())

    def test_urls_and_file_objects_take_it_too(self):
        millrace.write_table(pa.table(ROWS), "memory://written/out.csv.gz")
        self.assertEqual(gzip.decompress(fsspec.filesystem("memory").cat("/written/out.csv.gz")), TEXT)
        with gzip.open(self.folder / "out.jsonl.gz", "wb") as file:
            millrace.write_table(pa.table(ROWS), file)
        self.assertEqual(gzip.decompress((self.folder / "out.jsonl.gz").read_bytes()), b'{"n":1,"word":"a,b"}\n{"n":null,"word":""}\n')
        millrace.write_table(pa.table(ROWS), memory := io.BytesIO(), delimiter=";", header=False)
        self.assertEqual(memory.getvalue(), b'1;"a,b"\n;""\n')

    def test_a_file_object_without_a_name_attribute_still_chooses_the_format(self):
        rows, text = pa.table({"n": [1]}), b'{"n":1}\n'
        for module, name in ((bz2, "out.jsonl.bz2"), (lzma, "out.jsonl.xz")):
            with module.open(self.folder / name, "wb") as file:
                millrace.write_table(rows, file)
            self.assertEqual(module.decompress((self.folder / name).read_bytes()), text)
        for name, unpack in (("out.jsonl", bytes), ("out.jsonl.gz", gzip.decompress), ("out.jsonl.bz2", bz2.decompress)):
            with fsspec.open(f"memory://opened/{name}", "wb", compression="infer") as file:
                millrace.write_table(rows, file)
            self.assertEqual(unpack(fsspec.filesystem("memory").cat(f"/opened/{name}")), text)

    def test_a_raw_file_that_takes_a_little_at_a_time_gets_it_all(self):
        taken = []

        class Narrow(io.RawIOBase):
            def write(self, data):
                taken.append(data[:4])
                return len(taken[-1])

        millrace.write_table(pa.table(ROWS), Narrow())
        self.assertEqual(b"".join(taken), TEXT)

    def test_a_file_object_that_fails_only_when_it_is_flushed_is_an_error(self):
        full = open("/dev/full", "wb")
        self.addCleanup(full.raw.close)
        self.assertRaisesRegex(OSError, "No space", millrace.write_table, pa.table(ROWS), full)

    def test_mistakes_and_notices_are_told(self):
        out = self.folder / "out.csv"
        self.assertRaisesRegex(TypeError, "did you mean delimiter", millrace.write_table, pa.table(ROWS), out, sep=";")
        self.assertRaisesRegex(TypeError, "data first", millrace.write_table, str(out), "elsewhere.csv")
        self.assertRaises(FileNotFoundError, millrace.write_table, pa.table(ROWS), self.folder / "no/out.csv")
        with self.notices() as told:
            millrace.write_table(pa.table({"a": ["=1+1"]}), out)
        self.assertRegex("".join(told), "for_spreadsheet")

    def test_messages_name_the_target_and_not_the_temporary_file(self):
        named = self.enterContext(open(self.folder / "out.csv", "wb"))
        for target, name in ((io.BytesIO(), "(file object)"), (named, str(self.folder / "out.csv")), ("memory://told/out.csv", "memory://told/out.csv")):
            told = []
            millrace.write_table(pa.table({"a": ["=1+1"]}), target, on_notice=told.append)
            self.assertEqual([each.partition(": ")[0] for each in told], [name])
            self.assertRaisesRegex(ValueError, f"and {re.escape(name)} is not compressed", millrace.write_table, pa.table(ROWS), target, level=3)

    def test_a_readers_fault_comes_as_it_is_and_leaves_the_old_file(self):
        source, out = self.file(numbers(5000) + b"x,late\n"), self.file("old", "out.csv")
        self.assertRaisesRegex(millrace.ParseError, "line 5002", millrace.write_table, millrace.read_batches(source, schema="n:int64", chunk_bytes=4096), out)
        self.assertEqual((out.read_text(), sorted(os.listdir(self.folder))), ("old", ["input.csv", "out.csv"]))

    def test_ctrl_c_ends_a_write_whose_input_has_stalled(self):
        os.mkfifo(self.folder / "pipe")
        program = "import millrace, signal\nsignal.signal(signal.SIGINT, signal.default_int_handler)\nmillrace.write_table(millrace.read_batches('pipe'), 'out.csv')"
        child = self.enterContext(subprocess.Popen([sys.executable, "-c", program], cwd=self.folder, stderr=subprocess.PIPE, text=True))
        self.addCleanup(child.kill)
        with open(self.folder / "pipe", "wb") as feeder:
            feeder.write(numbers(400_000))
            feeder.flush()
            child.send_signal(signal.SIGINT)
            self.assertRegex(child.communicate(timeout=60)[1], "KeyboardInterrupt")
        self.assertFalse((self.folder / "out.csv").exists())
