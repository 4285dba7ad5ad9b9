"""URLs, on stores that misbehave on request. s3_test.py has a real one."""
import functools
import gzip
import http.server
import pickle
import threading

import pyarrow as pa
from fsspec import register_implementation
from fsspec.implementations.memory import MemoryFileSystem

import millrace
from samples import PackageTest, column, numbers

TEXT = numbers(300_000)


class Scripted(MemoryFileSystem):
    protocol = "scripted"
    store, pseudo_dirs = {}, [""]
    script = None

    @classmethod
    def _strip_protocol(cls, path):
        return super()._strip_protocol(path.removeprefix("scripted://"))

    def cat_file(self, path, start=None, end=None, **how):
        return Scripted.script(start, super().cat_file(path, start, end))


register_implementation("scripted", Scripted)


class Remote(PackageTest):
    def setUp(self):
        super().setUp()
        self.store = Scripted()
        self.store.store.clear()
        self.store.pipe("/table.csv", TEXT)
        Scripted.script = lambda start, data: data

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

    def test_a_web_server_that_knows_no_ranges_and_a_file_url(self):
        class Quiet(http.server.SimpleHTTPRequestHandler):
            def log_message(self, *_):
                pass

        path = self.file(TEXT)
        with http.server.ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Quiet, directory=self.folder)) as server:
            threading.Thread(target=server.serve_forever).start()
            try:
                url = f"http://127.0.0.1:{server.server_port}/input.csv"
                table = millrace.read_table(url + "?token=secret", path_column="file")
            finally:
                server.shutdown()
        self.assertEqual((column(table), column(table, "file")[0]), (list(range(300_000)), url))
        self.assertEqual(len(millrace.read_table(path.as_uri())), 300_000)
