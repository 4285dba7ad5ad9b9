"""The Python package, against pyarrow's own reader."""
import gzip
import io
import os
import pickle
import signal
import threading
import unittest
import warnings

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.csv
from distributed import Client, LocalCluster, as_completed

import millrace
import millrace.dask
from samples import PackageTest

TYPES = {
    "bool": (pa.bool_(), ["true", "false"]),
    "int32": (pa.int32(), ["-2147483648", "7"]),
    "int64": (pa.int64(), ["9223372036854775807", "-1"]),
    "float32": (pa.float32(), ["0.1", "-3.4e38"]),
    "float64": (pa.float64(), ["0.30000000000000004", "5e-324"]),
    "decimal(30,4)": (pa.decimal128(30, 4), ["-12345678901234567890123.4567", "0.5"]),
    "date": (pa.date32(), ["1969-12-31", "2024-02-29"]),
    "timestamp": (pa.timestamp("us"), ["2024-01-02 03:04:05.678901", "1901-01-01T00:00:00"]),
    "string": (pa.string(), ['"東\n""京"""', '""']),
}
NOTES = "n,note,x\n" + "".join(f'{row},"line\n{row},""b""\n",{row / 4}\n' for row in range(40_000))


def by_pyarrow(text, **types):
    converting = pa.csv.ConvertOptions(column_types=types, null_values=[""], strings_can_be_null=True, quoted_strings_can_be_null=False)
    return pa.csv.read_csv(io.BytesIO(text.encode()), parse_options=pa.csv.ParseOptions(newlines_in_values=True), convert_options=converting)


class Python(PackageTest):
    def test_every_type_with_nulls_is_valid_arrow_and_equals_pyarrows_values(self):
        rows = (",".join([*values, ""][(row + shift) % 3] for shift, (_, values) in enumerate(TYPES.values())) for row in range(3001))
        names = [f"c{index}" for index in range(len(TYPES))]
        text = "\n".join([",".join(names), *rows])
        expected = by_pyarrow(text, **{name: kind for name, (kind, _) in zip(names, TYPES.values())})
        for read in (millrace.read_table, millrace.read_batches):
            table = pa.table(read(self.file(text), schema=dict(zip(names, TYPES)), chunk_bytes=5000))
            table.validate(full=True)
            self.assertTrue(table.equals(expected))
            self.assertTrue(all(column.null_count >= 1000 and column.num_chunks > 1 for column in table.columns))

    def test_polars_and_duckdb_take_a_table_and_a_reader(self):
        for read in (millrace.read_table, millrace.read_batches):
            notes = read(self.file(NOTES))
            self.assertEqual(pl.DataFrame(notes)["n"].sum(), sum(range(40_000)))
            self.assertEqual(duckdb.sql("select sum(n), min(note) from notes").fetchone(), (sum(range(40_000)), 'line\n0,"b"\n'))

    def test_an_empty_file_and_a_lone_header(self):
        self.assertEqual(pa.table(millrace.read_table(self.file(""))).shape, (0, 0))
        table = pa.table(millrace.read_batches(self.file("a,b\n")))
        table.validate(full=True)
        self.assertEqual(table.shape, (0, 2))

    def test_errors_have_their_kinds_and_lines(self):
        path = self.file(NOTES + "x,y,1\n")
        with self.assertRaises(millrace.ParseError) as raised:
            millrace.read_table(path, schema="n:int64")
        copy = pickle.loads(pickle.dumps(raised.exception))
        self.assertEqual((copy.line, copy.field, copy.offset), (120_002, 1, len(NOTES)))
        with self.assertRaisesRegex(pa.ArrowException, "line 120002"):
            pa.table(millrace.read_batches(path, schema="n:int64"))
        self.assertRaises(FileNotFoundError, millrace.read_table, self.folder / "missing.csv")
        self.assertRaises(TypeError, millrace.read_table, path, delimeter=";")
        self.assertRaisesRegex(ValueError, "compressed", millrace.split_points, self.file(gzip.compress(b"a\n1\n")), 2)

    def test_rejects_and_notices_are_not_lost(self):
        with warnings.catch_warnings(record=True) as seen:
            warnings.simplefilter("always")
            table = millrace.read_table(self.file("a,b\n1,2\nx\0,3\n"), schema={"a": "int64"}, on_error="skip")
        self.assertEqual([(each.line, each.raw) for each in table.rejects], [(3, "x\0,3")])
        self.assertEqual([each.category for each in seen], [millrace.Notice])

    def test_other_threads_run_during_a_read(self):
        os.mkfifo(pipe := self.folder / "pipe")
        writer = threading.Timer(0.1, pipe.write_text, [NOTES])
        writer.start()
        self.assertEqual(pa.table(millrace.read_table(pipe)).num_rows, 40_000)
        writer.join()

    def test_dask_gives_the_one_process_result_also_when_a_worker_is_stopped(self):
        expected = by_pyarrow(NOTES).to_pandas(types_mapper=pd.ArrowDtype)
        frame = millrace.dask.read_csv(self.file(NOTES), part_bytes=20_000)
        self.assertGreater(frame.npartitions, 40)
        settings = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
        with LocalCluster(n_workers=2, threads_per_worker=1, **settings) as cluster, Client(cluster) as client:
            pd.testing.assert_frame_equal(frame.compute().reset_index(drop=True), expected)

            parts = client.compute(frame.to_delayed())
            for count, part in enumerate(as_completed(parts)):
                if count == len(parts) // 2:
                    break
            # It dies with the parts that it holds, which must then be read again.
            victim = client.who_has([part])[part.key][0]
            os.kill(client.run(os.getpid)[victim], signal.SIGKILL)
            while victim in client.nthreads():
                threading.Event().wait(0.05)
            pd.testing.assert_frame_equal(pd.concat(client.gather(parts), ignore_index=True), expected)


if __name__ == "__main__":
    unittest.main()
