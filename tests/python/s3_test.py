"""A real object store, and a Dask cluster of separate programs. All of it is on loopback."""
import asyncio
import contextlib
import gzip
import sys
from unittest import mock

import duckdb
import s3fs
from distributed import Client, as_completed

import millrace
import millrace.dask
from millrace import _objects
from object_store import BUCKET, HOST, free_ports, program, s3_server, storage_options
from samples import PackageTest, column, numbers


def sales(day):
    return ("cents,note\n" + "".join(f'{day * row % 9973},"line\n{row},""b"""\n' for row in range(60_000))).encode()


class ObjectStore(PackageTest):
    @classmethod
    def setUpClass(cls):
        cls.access = storage_options(cls.enterClassContext(s3_server()))
        cls.store = s3fs.S3FileSystem(**cls.access)

    @contextlib.contextmanager
    def cluster(self):
        """Gives a client, and the workers' processes by name."""
        [port] = free_ports(1)
        local = ["--host", HOST, "--no-dashboard", "--dashboard-address", f"{HOST}:0"]
        address = f"tcp://{HOST}:{port}"
        with contextlib.ExitStack() as running:
            running.enter_context(program(sys.executable, "-m", "dask", "scheduler", "--port", port, *local, folder=self.folder / "scheduler", port=port))
            worker = [sys.executable, "-m", "dask", "worker", address, "--nthreads", 1, "--no-nanny", *local]
            workers = {name: running.enter_context(program(*worker, "--name", name, folder=self.folder / name)) for name in ("first", "second")}
            client = running.enter_context(Client(address))
            client.wait_for_workers(2, timeout=120)
            yield client, workers

    def test_a_clusters_sum_over_a_glob_equals_duckdbs_also_when_a_worker_is_killed(self):
        files = [self.file(sales(day), f"day{day}.csv") for day in range(1, 5)] + [self.file(gzip.compress(sales(5)), "day5.csv.gz")]
        expected = duckdb.execute("select sum(cents), count(*) from read_csv($files)", {"files": list(map(str, files))}).fetchone()
        for path in files:
            self.store.pipe(f"{BUCKET}/sales/{path.name}", path.read_bytes())
            path.unlink()

        with self.cluster() as (client, workers), mock.patch.object(_objects._Ranges, "fetch") as clients_fetch:
            clients_fetch.side_effect = AssertionError("the client has read an object")
            frame = millrace.dask.read_csv(f"s3://{BUCKET}/sales/day*", part_bytes=200_000, storage_options=self.access)
            self.assertGreater(frame.npartitions, 20)
            self.assertEqual((frame.cents.sum().compute(), len(frame)), expected)

            names = millrace.dask.to_csv(frame[["cents"]], f"s3://{BUCKET}/copy/*.csv", storage_options=self.access)
            self.assertEqual(sum(int(line) for name in names for line in self.store.cat_file(name).split()[1:]), expected[0])

            parts = client.compute(frame.to_delayed())
            halfway = next(part for count, part in enumerate(as_completed(parts)) if count == len(parts) // 2)
            # It dies with the parts that it holds, which must then be read again.
            victim = client.scheduler_info()["workers"][client.who_has([halfway])[halfway.key][0]]["name"]
            workers[victim].kill()
            workers[victim].wait()
            sums = client.gather(client.map(lambda part: (part.cents.sum(), len(part)), parts))
            self.assertEqual(tuple(map(sum, zip(*sums))), expected)

    def test_an_object_is_read_whole_and_from_an_event_loop(self):
        self.store.pipe(f"{BUCKET}/whole.csv", numbers(300_000))
        url = f"s3://{BUCKET}/whole.csv"
        self.assertEqual(column(millrace.read_table(url, storage_options=self.access)), list(range(300_000)))
        self.assertEqual(len(asyncio.run(millrace.read_table_async(url, storage_options=self.access))), 300_000)
        self.assertRaises(FileNotFoundError, millrace.read_table, url + ".missing", storage_options=self.access)

    def test_globs_and_folders_find_their_objects_and_a_second_run_replaces_the_first(self):
        self.store.pipe({f"{BUCKET}/set/{name}": numbers(1, n) for n, name in enumerate(["a/1.csv", "a/_SUCCESS", "a/deep/2.csv", "b[1]/3.csv", "c.csv"])})
        for pattern, expected in {"": [0, 2, 3, 4], "*/*.csv": [0, 3], "a*": [0, 2], "**/2.csv": [2], "b[1]": [3], "*.csv": [4]}.items():
            self.assertEqual(column(millrace.read_table(f"s3://{BUCKET}/set/{pattern}", storage_options=self.access)), expected, pattern)
        frame = millrace.dask.read_csv(f"s3://{BUCKET}/set", storage_options=self.access)
        for written in (frame, frame.partitions[2:]):
            millrace.dask.to_csv(written, f"s3://{BUCKET}/runs", storage_options=self.access)
        self.assertEqual(column(millrace.read_table(f"s3://{BUCKET}/runs", storage_options=self.access)), [3, 4])

    def test_an_object_that_is_replaced_meanwhile_is_an_error(self):
        self.store.pipe(f"{BUCKET}/replaced.csv", numbers(300_000))
        batches = iter(millrace.read_batches(f"s3://{BUCKET}/replaced.csv", storage_options=self.access))
        next(batches)
        self.store.pipe(f"{BUCKET}/replaced.csv", numbers(300_000).replace(b",w", b",v"))
        self.assertRaisesRegex(OSError, "changed", list, batches)
