"""Positions, resuming and following."""
import asyncio
import io
import os
import pickle

import millrace
from samples import PackageTest, column, numbers


class Follow(PackageTest):
    def test_a_read_resumes_after_any_batch(self):
        path = self.file(numbers(5000))
        seen = []
        for batch in millrace.read_batches(path, chunk_bytes=16384):
            seen += column(batch)
            rest = millrace.read_table(path, resume=batch.position)
            self.assertEqual(seen + column(rest), list(range(5000)))
            self.assertEqual(len(millrace.read_table(path, resume=rest.position)), 0)
        self.assertEqual(pickle.loads(pickle.dumps(batch)).position, batch.position)
        with self.assertRaisesRegex(ValueError, "damaged"):
            millrace.read_table(path, resume=batch.position[:-1])
        with self.assertRaisesRegex(OSError, "does not fit"):
            millrace.read_table(io.BytesIO(b"other\n1\n"), resume=batch.position)

    def test_a_followed_table_without_rows_has_the_position_of_its_files(self):
        path = self.file("")
        position = millrace.read_table(path, follow="once").position
        with open(path, "a") as log:
            log.write("n\n1\n")
        os.rename(path, f"{path}.1")
        with open(path, "w") as log:
            log.write("n\n2\n")
        self.assertEqual(column(millrace.read_table(path, follow="once", resume=position)), [1, 2])

    def test_a_followed_table_has_the_reject_of_a_record_that_a_rotation_has_cut(self):
        path = self.file('n,s\n1,a\n2,"cut\n')
        position = millrace.read_table(path, follow="once").position
        os.rename(path, f"{path}.1")
        with open(path, "w") as log:
            log.write("n,s\n3,c\n")
        rest = millrace.read_table(path, follow="once", resume=position, on_error="skip")
        self.assertEqual((column(rest), len(rest.rejects)), ([3], 1))

    def test_a_follower_keeps_only_its_last_rejects(self):
        path = self.file("n\n" + "".join(f"x{n}\n" for n in range(2500)))
        told = []
        reader = millrace.read_batches(path, follow=True, schema={"n": "int64"}, on_error="skip", chunk_bytes=4096, on_notice=told.append)
        batches, lines = iter(reader), []
        while len(lines) < 2500:
            lines += [each.line for each in next(batches).rejects]
        batches.close()
        self.assertEqual(lines, list(range(2, 2502)))
        self.assertEqual([each.line for each in reader.rejects], lines[-1000:])
        self.assertIn("2500 rejected", told[-1])

    def test_a_follower_gives_what_is_appended_and_another_goes_on_from_there(self):
        path = self.file("n\n1\n")

        def append(text):
            with open(path, "a") as log:
                log.write(text)

        async def follow():
            seen = []
            async for batch in millrace.read_batches(path, follow=True):
                seen += column(batch)
                append("2\n3" if seen == [1] else "\n4")
                if len(seen) == 2:
                    return seen, batch.position

        seen, position = asyncio.run(follow())
        self.assertEqual(seen + column(millrace.read_table(path, follow="once", resume=position)), [1, 2, 3])
        with self.assertRaisesRegex(ValueError, "can be followed"):
            millrace.read_table(bytearray(b"n\n"), follow=True)
