"""URLs, on stores that misbehave on request. s3_test.py has a real one."""
import gzip
import pickle
import threading
import zipfile
from unittest import mock

import pyarrow as pa
from fsspec import register_implementation
from fsspec.implementations.local import LocalFileSystem
from fsspec.implementations.memory import MemoryFileSystem

import millrace
import millrace.dask
from samples import PackageTest, column, numbers

TEXT = numbers(300_000)


class Scripted(MemoryFileSystem):
    protocol = "scripted"
    store, pseudo_dirs = {}, [""]
    script = unlistable = None

    @classmethod
    def _strip_protocol(cls, path):
        return super()._strip_protocol(path.removeprefix("scripted://"))

    def ls(self, path, *more, **how):
        if path == Scripted.unlistable:
            raise PermissionError(path)
        return super().ls(path, *more, **how)

    def cat_file(self, path, start=None, end=None, **how):
        return Scripted.script(start, super().cat_file(path, start, end))


register_implementation("scripted", Scripted)


class Remote(PackageTest):
    def setUp(self):
        super().setUp()
        self.store = Scripted()
        self.store.store.clear()
        self.store.pipe("/table.csv", TEXT)
        Scripted.script, Scripted.unlistable = lambda start, data: data, None

    def check_refused(self, kind, words):
        self.assertRaisesRegex(kind, words, millrace.read_table, "scripted://table.csv")
        self.assertRaisesRegex(kind, words, list, millrace.read_batches("scripted://table.csv"))
        self.assertRaisesRegex((OSError, pa.ArrowException), words, pa.table, millrace.read_batches("scripted://table.csv"))

    def test_ranges_are_fetched_many_at_once(self):
        meeting, met = threading.Barrier(4, timeout=60), threading.Event()

        def script(start, data):
            if start > len(TEXT) // 2 and not met.is_set():
                try:
                    meeting.wait()
                    met.set()
                    meeting.abort()
                except threading.BrokenBarrierError:
                    pass
            return data

        Scripted.script = script
        self.assertEqual(column(millrace.read_table("scripted://table.csv")), list(range(300_000)))
        self.assertTrue(met.is_set())

    def test_a_short_range_is_an_error(self):
        Scripted.script = lambda start, data: data[: data.rindex(b"\n") - 40] if start > len(TEXT) // 2 else data
        self.check_refused(OSError, "came back with")

    def test_a_failed_range_raises_the_stores_exception(self):
        def script(start, data):
            if start > len(TEXT) // 2:
                raise PermissionError("the key has expired")
            return data

        Scripted.script = script
        self.check_refused(PermissionError, "the key has expired")

    def test_an_object_that_is_replaced_meanwhile_is_an_error_even_at_the_same_size(self):
        def script(start, data):
            if start == 0:
                self.store.pipe("/table.csv", TEXT.replace(b",w", b",v"))
            return data

        Scripted.script = script
        self.check_refused(OSError, "changed while it was being read")

    def test_globs_and_folders_go_in_natural_order_without_bookkeeping(self):
        self.store.pipe({"/set/day10.csv.gz": gzip.compress(numbers(1, 10)), "/set/day2.csv": numbers(1, 2), "/set/_SUCCESS": b"x", "/set/.day1.csv": b"x"})
        for url in ("scripted://set/*", "scripted://set", "scripted://set/day*"):
            self.assertEqual(column(millrace.read_table(url)), [2, 10])
        self.assertRegex(column(millrace.read_table("scripted://set", path_column="file"), "file")[0], "^scripted://.*day2.csv$")
        for url in ("scripted://set/night*", "scripted://missing.csv"):
            self.assertRaises(FileNotFoundError, millrace.read_table, url)

    def test_an_object_can_be_split_and_its_reader_pickled(self):
        points = millrace.split_points("scripted://table.csv", 3)
        parts = [pickle.loads(pickle.dumps(millrace.read_batches("scripted://table.csv", byte_range=ends))) for ends in zip(points, points[1:])]
        self.assertEqual([n for part in parts for n in column(part)], list(range(300_000)))

    def test_a_folder_that_cannot_be_listed_is_an_error(self):
        self.store.pipe({f"/set/day{day}/part.csv": numbers(1, day) for day in (1, 2, 3)})
        Scripted.unlistable = "/set/day2"
        for url in ("scripted://set", "scripted://set/*/*.csv", "scripted://set/day*/part.csv", "scripted://set/**"):
            self.assertRaisesRegex(PermissionError, "day2", millrace.read_table, url)
        self.assertEqual(column(millrace.read_table("scripted://set/day[13]/*.csv")), [1, 3])

    def test_a_path_a_file_url_a_store_and_dask_find_the_same_files(self):
        for number, name in enumerate(["day1/a.csv", "day2/b.csv", "day2/deep/c.csv", "day2/.d.csv", "day2/_SUCCESS", "run1/e.csv", "run[1]/f.csv", "day1/README.md"]):
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            self.file(numbers(1, number), name)
        (self.folder / "latest").symlink_to("day2")
        for pattern, expected in {
            "": [0, 1, 2, 5, 6], "run[1]": [6], "run[12]": [5], "latest": [1, 2], "l*": [1, 2], "**/*.csv": [0, 1, 2, 5, 6], "day?/*.csv": [0, 1],
            "day2/.*": [3], "*1/*.md": [7], "day[^1]/**/[a-c].csv": [1, 2],
        }.items():
            path = f"{self.folder}/{pattern}"
            with self.subTest(pattern):
                for name in (path, f"file://{path}", f"simplecache::file://{path}"):
                    self.assertEqual(column(millrace.read_table(name)), expected, name)
                self.assertEqual(millrace.dask.read_csv(path).n.compute().tolist(), expected)

    def test_a_store_and_dask_get_the_partitions_under_the_folder_that_was_named(self):
        for day in (1, 2):
            (self.folder / f"run=a/day={day}").mkdir(parents=True)
            self.store.pipe(f"/run=a/day={day}/part.csv", self.file(f"n\n{day}0\n", f"run=a/day={day}/part.csv").read_bytes())
        expected = {"n": [10, 20], "day": [1, 2]}
        for name in (f"{self.folder}/run=a", "scripted://run=a", "scripted://run=a/*/*.csv"):
            with self.subTest(name):
                self.assertEqual(millrace.read_table(name).to_arrow().to_pydict(), expected)
                self.assertEqual(millrace.dask.read_csv(name).compute().to_dict("list"), expected)

    def test_the_members_of_an_archive_are_a_store(self):
        with zipfile.ZipFile(path := self.folder / "feed.zip", "w") as archive:
            for number, name in enumerate(["a.csv", "in/b.csv", "in/.c.csv"]):
                archive.writestr(name, numbers(1, number))
        for pattern, expected in {"a.csv": [0], "*.csv": [0], "in": [1], "**/*.csv": [0, 1], "": [0, 1]}.items():
            self.assertEqual(column(millrace.read_table(f"zip://{pattern}::file://{path}")), expected, pattern)

    def test_a_file_url_is_a_path(self):
        path = self.file("old", "a b.csv")
        with open(path) as before:
            millrace.write_table(pa.table({"n": [1]}), path.as_uri())
            self.assertEqual(before.read(), "old")
        millrace.write_table(pa.table({"n": [2]}), path.as_uri(), append=True)
        self.assertEqual(column(millrace.read_table(path.as_uri())), [1, 2])

    def test_a_store_that_writes_in_place_gets_the_file_under_another_name_first(self):
        path = self.file("old", "out.csv")
        with mock.patch.object(LocalFileSystem, "put_file", lambda store, draft, to, **_: open(to, "w").close()):
            self.assertRaisesRegex(OSError, "kept 0 of 4 bytes", millrace.write_table, pa.table({"n": [1]}), f"dir://out.csv::file://{self.folder}")
        self.assertEqual([(each.name, each.read_text()) for each in self.folder.iterdir()], [("out.csv", "old")])
        millrace.write_table(pa.table({"n": [1]}), f"dir://out.csv::file://{self.folder}")
        self.assertEqual((list(self.folder.iterdir()), path.read_text()), ([path], "n\n1\n"))
