"""Everything but a URL that can be read."""
import gc
import gzip
import io
import mmap
import os
import subprocess
import time
import weakref
import zipfile

import duckdb
import pyarrow as pa

import millrace
from samples import PackageTest, Trickle, column, numbers

TEXT = numbers(100_000)


class Inputs(PackageTest):
    def test_each_kind_of_input_gives_the_same_rows(self):
        path, packed = self.file(TEXT), self.file(gzip.compress(TEXT, 1), "input.csv.gz")
        with zipfile.ZipFile(self.folder / "input.zip", "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("inside.csv", TEXT)
        kinds = {
            "bytes as a path": lambda: os.fsencode(path),
            "memoryview": lambda: memoryview(TEXT),
            "bytearray": lambda: bytearray(TEXT),
            "BytesIO": lambda: io.BytesIO(TEXT),
            "compressed BytesIO": lambda: io.BytesIO(packed.read_bytes()),
            "file": lambda: self.enterContext(open(path, "rb")),
            "raw file": lambda: self.enterContext(open(path, "rb", buffering=0)),
            "GzipFile": lambda: self.enterContext(gzip.open(packed)),
            "member of a ZipFile": lambda: self.enterContext(zipfile.ZipFile(self.folder / "input.zip")).open("inside.csv"),
            "only read": lambda: Trickle(TEXT),
            "pipe": lambda: self.enterContext(subprocess.Popen(["cat", path], stdout=subprocess.PIPE)).stdout,
        }
        for name, make in kinds.items():
            for read in (millrace.read_table, millrace.read_batches):
                with self.subTest(name, read=read.__name__):
                    self.assertEqual(column(read(make())), list(range(100_000)))

    def test_a_list_keeps_its_order_and_a_glob_takes_the_natural_one(self):
        paths = [self.file(numbers(1, n), f"day{n}.csv") for n in (10, 2, 1)]
        self.assertEqual(column(millrace.read_table(paths)), [10, 2, 1])
        self.assertEqual(column(millrace.read_table(self.folder)), [1, 2, 10])
        mixed = [io.BytesIO(numbers(1, 7)), self.folder / "day*.csv", memoryview(b"n,word\n0.5,x\n")]
        with self.notices():
            table = millrace.read_table(mixed, path_column="file")
        self.assertEqual(column(table), [7, 1, 2, 10, 0.5])
        self.assertEqual(column(table, "file")[1], str(paths[2]))
        self.assertRaises(FileNotFoundError, millrace.read_table, self.folder / "night*.csv")
        self.assertRaises(ValueError, millrace.read_table, [])

    def test_a_name_that_looks_like_a_glob_stands_for_its_own_file(self):
        self.file(numbers(1, 1), "report1.csv")
        self.assertEqual(column(millrace.read_table(self.file(numbers(1, 2), "report[1].csv"))), [2])

    def test_errors_and_rejects_name_their_file(self):
        paths = [self.file("n\n1\n", "good.csv"), self.file("n\nx\n", "bad.csv")]
        with self.assertRaises(millrace.ParseError) as raised:
            millrace.read_table(paths, schema="n:int64")
        self.assertEqual((raised.exception.path, raised.exception.line, raised.exception.kind), (str(paths[1]), 2, "value"))
        with self.notices():
            self.assertEqual([each.path for each in millrace.read_table(paths, schema="n:int64", on_error="skip").rejects], [str(paths[1])])

    def test_a_file_is_read_from_where_it_stands_and_widened_as_a_path_is(self):
        text = b"preamble\n" + TEXT + b"0.5,late\n"
        for file in (io.BytesIO(text), self.enterContext(open(self.file(text), "rb"))):
            file.readline()
            with self.notices():
                self.assertEqual(column(millrace.read_table(file)), [*range(100_000), 0.5])

    def test_rows_in_a_pipes_buffer_come_while_the_pipe_is_silent(self):
        path, feeder = self.pipe(b"title\n" + numbers(2))
        with open(path, "rb") as file:
            file.readline()
            batches = iter(millrace.read_batches(file, schema="n:int64,word:string"))
            self.assertEqual(column(next(batches)), [0, 1])
            feeder.write(b"2,w2\n")
            feeder.close()
            self.assertEqual([column(each) for each in batches if len(each)], [[2]])
            self.assertTrue(os.get_blocking(file.fileno()))

    def test_an_open_file_that_is_overwritten_meanwhile_is_an_error_and_one_that_grows_is_not(self):
        for mode, is_refused in (("r+b", True), ("ab", False)):
            path = self.file(TEXT)
            os.utime(path, (0, 0))
            with open(path, "rb") as file, open(path, mode, buffering=0) as writer:
                batches = iter(millrace.read_batches(file, chunk_bytes=4096))
                count = len(next(batches))
                writer.write(b"m")
                if is_refused:
                    self.assertRaisesRegex(OSError, "changed", list, batches)
                else:
                    self.assertEqual(count + sum(map(len, batches)), 100_000)

    def test_text_files_and_other_objects_are_refused_with_the_remedy(self):
        self.assertRaisesRegex(TypeError, "binary mode", millrace.read_table, io.StringIO("a\n1\n"))
        self.assertRaisesRegex(TypeError, "cannot read from int", millrace.read_table, 3)

    def test_a_files_own_exception_comes_through(self):
        self.assertRaisesRegex(KeyError, "broken", millrace.read_table, Trickle(TEXT, KeyError("broken")))

    def test_a_file_whose_reading_failed_is_let_go(self):
        file = Trickle(b"", KeyError)
        lives = weakref.ref(file)
        self.assertRaises(KeyError, getattr, millrace.read_batches(file), "schema")
        del file
        deadline = time.monotonic() + 60
        while lives() and time.monotonic() < deadline:  # A helper thread may still be on its way out.
            gc.collect()
        self.assertIsNone(lives())

    def test_memory_is_let_go_when_the_read_ends_or_is_left(self):
        with open(self.file(TEXT), "rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as mapped, memoryview(mapped) as view:
            table = millrace.read_table(view)
            for _ in millrace.read_batches(view, chunk_bytes=4096):
                break
        self.assertEqual(column(table), list(range(100_000)))

    def test_a_pipe_gives_duckdb_all_its_rows_and_only_once(self):
        feeder = self.enterContext(subprocess.Popen(["seq", "1000000"], stdout=subprocess.PIPE))
        rows = millrace.read_batches(f"/dev/fd/{feeder.stdout.fileno()}", header=False)
        self.assertEqual(rows.schema, {"column_1": "int64"})
        self.assertEqual(duckdb.sql("select count(*), sum(column_1) from rows").fetchone(), (1_000_000, sum(range(1_000_001))))
        self.assertRaisesRegex(ValueError, "read already", pa.table, rows)
        self.assertRaisesRegex(ValueError, "read already", list, rows)

    def test_of_two_streams_of_a_pipe_the_second_to_be_read_fails(self):
        rows = millrace.read_batches(Trickle(TEXT))
        first, second = (pa.RecordBatchReader.from_stream(rows) for _ in range(2))
        self.assertEqual(second.read_all().num_rows, 100_000)
        self.assertRaisesRegex(pa.ArrowException, "read already", first.read_all)
