"""The Dask reader, on the local scheduler. s3_test.py has a cluster."""
import datetime
import gzip
import json
import subprocess
import sys
import zipfile
from unittest import mock

import pandas as pd
import pyarrow as pa

import millrace.dask
from millrace import _parts
from samples import PackageTest, numbers


def rows_of(frame):
    return pa.table(frame.compute().reset_index(drop=True)).to_pydict()


class Dask(PackageTest):
    def lines(self, records, name="input.jsonl"):
        return self.file("".join(json.dumps(each) + "\n" for each in records), name)

    def test_a_glob_of_plain_and_compressed_files_has_one_schema(self):
        self.file(numbers(20_000) + b"0.5,late\n", "day1.csv")
        self.file(gzip.compress(numbers(30_000)), "day2.csv.gz")
        self.file("extra,n\ntrue,7\n", "day10.csv")
        self.file("", "day11.csv")
        with self.notices() as told:
            frame = millrace.dask.read_csv(self.folder / "day*", part_bytes=50_000, path_column="file")
        self.assertRegex("".join(told), "not every file has 'extra', 'word'")
        self.assertEqual(frame.npartitions, 5 + 1 + 1)
        rows = rows_of(frame)
        self.assertEqual(list(rows), ["n", "word", "extra", "file"])
        self.assertEqual((frame.n.dtype, rows["n"]), (pd.ArrowDtype(pa.float64()), [*range(20_000), 0.5, *range(30_000), 7]))
        self.assertEqual((rows["word"][-2:], rows["extra"][-2:], rows["file"][-1]), (["w29999", None], [None, True], str(self.folder / "day10.csv")))
        self.assertEqual((len(frame), frame.extra.count().compute(), frame.file.nunique().compute()), (50_002, 1, 3))

    def test_integers_that_no_float_holds_become_text(self):
        paths = [self.file("n\n0.5\n", "a.csv"), self.file("n\n9007199254740993\n", "b.csv")]
        with self.notices():
            self.assertEqual(rows_of(millrace.dask.read_csv(paths)), {"n": ["0.5", "9007199254740993"]})

    def test_options_may_name_a_column_that_some_files_lack(self):
        paths = [self.file("a,b\n1,2\n", "a.csv"), self.file("a\n3\n", "b.csv")]
        with self.notices():
            self.assertEqual(rows_of(millrace.dask.read_csv(paths, schema="b:string", columns=["b", "a"])), {"b": ["2", None], "a": [1, 3]})
            self.assertEqual(rows_of(millrace.dask.read_csv(paths, columns=["b"])), {"b": [2, None]})
        self.assertRaisesRegex(ValueError, '"c", but no file has a column', millrace.dask.read_csv, paths, columns=["c"])

    def test_json_lines_with_a_late_key(self):
        records = [{"n": n, "tags": ["a"]} for n in range(60_000)] + [{"n": 0.5, "late": {"x": 1}}]
        with self.notices():
            frame = millrace.dask.read_csv(self.file("".join(json.dumps(each) + "\n" for each in records), "events.jsonl"), part_bytes=500_000)
        self.assertGreater(frame.npartitions, 2)
        self.assertEqual(rows_of(frame), {key: [each.get(key) for each in records] for key in ("n", "tags", "late")})

    def test_what_the_first_rows_do_not_show_is_an_error_when_only_they_are_asked(self):
        for early, late in (({"a": 1}, {"a": 2, "b": 3}), ({"a": {"x": 1}}, {"a": {"x": 2, "b": 3}}), ({"a": 1}, {"a": 0.5})):
            path = self.lines([early] * 10_005 + [late])
            for part_bytes in (40_000, 1 << 20):
                frame = millrace.dask.read_csv(path, part_bytes=part_bytes, infer_from_all_rows=False)
                self.assertRaisesRegex(millrace.ParseError, "line 10006", frame.compute)

    def test_a_late_key_is_not_taken_for_an_early_one_or_for_a_path(self):
        early = {"id": 1, "u": {"id": 1}}
        for key in ("ID", "U", "u.id", "$"):
            with self.subTest(key), self.notices():
                frame = millrace.dask.read_csv(self.lines([early] * 10_005 + [{**early, key: 7.5}]), part_bytes=100_000)
                late = {key: [None] * 10_005 + [7.5]}
                self.assertTrue(rows_of(frame) == {"id": [1] * 10_006, "u": [{"id": 1}] * 10_006, **late})
                self.assertTrue(rows_of(frame[[key]]) == late)
        frame = millrace.dask.read_csv(self.lines([early] * 10_005 + [{"ID": 7}]), schema="id:int64,ID:int64")
        self.assertEqual(frame.ID.sum().compute(), 7)

    def test_paths_and_the_whole_row_are_read_from_a_file_that_lacks_another_column(self):
        paths = [self.lines([{"id": 1, "u": {"id": 10, "z": 1}}], "a.jsonl"), self.lines([{"u": {"id": 20}}], "b.jsonl")]
        with self.notices() as told:
            rows = rows_of(millrace.dask.read_csv(paths, columns=["id", "u.id", "u.z", "$"]))
        self.assertEqual(rows, {"id": [1, None], "u.id": [10, 20], "u.z": [1, None], "$": ['{"id":1,"u":{"id":10,"z":1}}', '{"u":{"id":20}}']})
        self.assertEqual(told, ["not every file has 'id', 'u.z'; such a column is null where it is missing"])
        self.assertRaisesRegex(ValueError, "no file has the column 'u.no'", millrace.dask.read_csv, paths, columns=["u.id", "u.no"])

    def test_a_required_path_holds_whichever_columns_are_used(self):
        path = self.lines([{"id": 1, "u": {"id": 1}, "l": [{"id": 1}]}, {"id": 9, "u": {}, "l": [{}]}])
        for required in ("u.id", "u?.id", "l[].id"):
            with self.subTest(required), self.notices():
                self.assertRaisesRegex(millrace.ParseError, "required", lambda: rows_of(millrace.dask.read_csv(path, required=required)[["id"]]))
                self.assertEqual(rows_of(millrace.dask.read_csv(path, required=required, on_error="null")[["id"]]), {"id": [1]})

    def test_options_for_a_path_hold_where_its_struct_differs_or_is_missing(self):
        records = [{"u": {"at": "2024-01-01"}}, {"u": {"at": "2024-01-02", "z": 1}}, {"id": 3}]
        paths = [self.lines([each], f"{at}.jsonl") for at, each in enumerate(records)]
        expected = {"u": [{"at": datetime.date(2024, 1, 1), "z": None}, {"at": datetime.date(2024, 1, 2), "z": 1}, None], "id": [None, None, 3]}
        for options in ({"schema": {"u.at": "date"}}, {"column_formats": {"u.at": "%Y-%m-%d"}}):
            for more in ({}, {"columns": ["u", "id"]}, {"required": "u?.at"}):
                with self.subTest(options=options, more=more), self.notices():
                    self.assertEqual(rows_of(millrace.dask.read_csv(paths, **options, **more)), expected)

    def test_a_path_does_not_become_a_column_where_its_struct_is_empty(self):
        paths = [self.lines([{"u": {"id": "1"}}], "a.jsonl"), self.lines([{"u": {}}], "b.jsonl")]
        with self.notices():
            self.assertEqual(rows_of(millrace.dask.read_csv(paths, schema="u.id:int64")), {"u": [{"id": 1}, {"id": None}]})
            self.assertRaisesRegex(millrace.ParseError, "required", lambda: millrace.dask.read_csv(paths, required="u?.id").compute())

    def test_a_file_of_empty_objects_keeps_its_rows(self):
        paths = [self.file("{}\n" * 20, "a.jsonl"), self.file("", "b.jsonl"), self.file('{"a":1}\n', "c.jsonl")]
        for options in ({}, {"part_bytes": 20}, {"path_column": "file"}, {"columns": ["a"]}):
            with self.notices():
                frame = millrace.dask.read_csv(paths, **options)
                self.assertEqual((rows_of(frame)["a"], len(frame)), ([None] * 20 + [1], 21))
        self.assertEqual(len(millrace.dask.read_csv(paths[0]).compute()), 20)

    def test_the_folders_in_an_archive_are_partitions(self):
        with zipfile.ZipFile(path := self.folder / "sales.zip", "w") as archive:
            for day in (1, 2):
                archive.writestr(f"day={day}/part.csv", f"n\n{day}0\n")
        for name in (path, path / "*" / "*.csv"):
            self.assertEqual(rows_of(millrace.dask.read_csv(name)), {"n": [10, 20], "day": [1, 2]})

    def test_only_the_columns_that_are_used_are_converted(self):
        frame = millrace.dask.read_csv(self.file(numbers(1000)))
        with mock.patch.object(_parts, "read_batches", wraps=_parts.read_batches) as reads:
            self.assertEqual(frame.n.sum().compute(), sum(range(1000)))
        self.assertEqual([each.kwargs["columns"] for each in reads.call_args_list], [["n"]])

    def test_a_skipped_row_is_skipped_whichever_columns_are_used(self):
        with self.notices():
            frame = millrace.dask.read_csv(self.file("a,b\n1,1\n2,x\n"), schema="b:int64", on_error="skip")
            self.assertEqual(frame.a.sum().compute(), 1)

    def test_the_keys_change_when_a_file_does_and_an_old_frame_refuses_it(self):
        old, same = (millrace.dask.read_csv(self.file("n\n1\n") if fresh else self.folder / "input.csv") for fresh in (True, False))
        new = millrace.dask.read_csv(self.file("n\n2\n"))
        self.assertEqual(old.__dask_keys__(), same.__dask_keys__())
        self.assertNotEqual(old.__dask_keys__(), new.__dask_keys__())
        self.assertRaisesRegex(OSError, "changed", old.compute)

    def test_the_keys_do_not_depend_on_who_asks(self):
        path = self.file("n\n1\n")
        program = "import sys, millrace.dask; print(millrace.dask.read_csv(sys.argv[1]).__dask_keys__())"
        self.assertEqual(subprocess.check_output([sys.executable, "-c", program, path], text=True), f"{millrace.dask.read_csv(path).__dask_keys__()}\n")
