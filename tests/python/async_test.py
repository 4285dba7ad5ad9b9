"""Reading from an event loop."""
import asyncio
import os
import select
import threading

import fsspec

import millrace
from samples import PackageTest, column, numbers


class Async(PackageTest):
    def test_tables_batches_and_errors_arrive(self):
        path = self.file(numbers(20_000))
        fsspec.filesystem("memory").pipe("/async.csv", path.read_bytes())

        async def main():
            for given in (path, "memory://async.csv"):
                self.assertEqual(column(await millrace.read_table_async(given)), list(range(20_000)))
                self.assertEqual([n async for batch in millrace.read_batches(given, chunk_bytes=4096) for n in column(batch)], list(range(20_000)))
                with self.assertRaises(millrace.ParseError):
                    await millrace.read_table_async(given, schema="word:int64")

        for _ in range(2):
            asyncio.run(main())

    def test_many_reads_wait_without_threads_while_the_loop_feeds_them(self):
        millrace.read_table(self.file("n\n1\n"))
        pipes = [self.pipe() for _ in range(100)]

        async def main():
            before = set(threading.enumerate())
            reads = [asyncio.create_task(millrace.read_table_async(path)) for path, _ in pipes]
            await asyncio.sleep(0)
            self.assertLessEqual(set(threading.enumerate()), before)
            for index, (_, feeder) in reversed(list(enumerate(pipes))):
                feeder.write(numbers(1, index))
                feeder.close()
                self.assertEqual(column(await reads[index]), [index])

        asyncio.run(main())

    def test_cancelling_lets_go_of_a_stalled_pipe(self):
        async def by_batches(path):
            async for _ in millrace.read_batches(path):
                pass

        async def main(read):
            os.mkfifo(path := self.folder / read.__name__)
            task = asyncio.create_task(read(path))
            with await asyncio.to_thread(open, path, "wb") as feeder:  # It opens once the read has.
                task.cancel()
                with self.assertRaises(asyncio.CancelledError):
                    await task
                watch = select.poll()
                watch.register(feeder, select.POLLERR)
                self.assertTrue(watch.poll(60_000), "the pipe still has a reader")

        for read in (millrace.read_table_async, by_batches):
            asyncio.run(main(read))
