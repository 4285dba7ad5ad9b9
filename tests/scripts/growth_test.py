"""Bad and odd input costs memory within the budget, and CPU time in proportion to its size.

Each input is read at one size and at ten times that. The bound on time is far above linear and far below quadratic.
"""
import json
import os
import subprocess
import unittest

from support import COMMAND, CommandTest


class Growth(CommandTest):
    def cost(self, content, *flags):
        """The statistics, the CPU seconds and the peak megabytes."""
        arguments = ["stats", "--json", self.file(content), "--memory-bytes", "16M", "--threads", 8, "--max-errors", 10**9, *flags]
        with open(self.folder / "out", "w+b") as out, open(self.folder / "err", "w+b") as err:
            process = subprocess.Popen([*COMMAND, *map(str, arguments)], stdout=out, stderr=err)
            _, status, used = os.wait4(process.pid, 0)
            process.returncode = os.waitstatus_to_exitcode(status)
        self.assertEqual(process.returncode, 0, (self.folder / "err").read_text()[-500:])
        return json.loads((self.folder / "out").read_text()), used.ru_utime + used.ru_stime, used.ru_maxrss / 1000

    def check(self, make, count, rows, *flags):
        def seconds(size):
            figures, taken, peak = self.cost(make(size), *flags)
            self.assertLess(peak, 64)
            if size != count:
                self.assertEqual(figures["rows"], rows)
            return taken
        self.check_linear(seconds, count)

    def check_linear(self, seconds, count):
        """A virtual machine bills its host's page faults as CPU time. Quadratic work fails every time."""
        self.assertTrue(any(seconds(10 * count) < 40 * max(seconds(count), 0.02) for _ in range(3)))

    def test_one_row_of_bad_cells(self):
        def peak(count):
            # One argument may not be as long as the whole schema.
            types = [f"c{index}:int64" for index in range(count)]
            schema = [word for first in range(0, count, 5000) for word in ("--schema", ",".join(types[first : first + 5000]))]
            return self.cost(b"x," * (count - 1) + b"x\n", "--no-header", "--on-error", "null", *schema)[2]
        self.assertLess(peak(2000), 64)
        self.assertLess(peak(20_000), 100)

    def test_a_notice_for_each_column(self):
        def seconds(count):
            cost = self.cost(b",".join(b"c%d" % index for index in range(count)) + b"\n" + b"$1," * (count - 1) + b"$1\n", "--max-columns", count)
            self.assertGreaterEqual((self.folder / "err").read_text().count("--currency"), count)
            return cost[1]
        self.check_linear(seconds, 5000)

    def test_every_column_widens_late(self):
        def seconds(count):
            names = b",".join(b"c%d" % index for index in range(count)) + b"\n"
            rows = [b",".join([cell] * count) + b"\n" for cell in (b"1", b"x")]
            return self.cost(names + rows[0] * (1_200_000 // len(rows[0])) + rows[1], "--max-columns", count)[1]
        self.check_linear(seconds, 4000)

    def test_tiny_bad_rows(self):
        for row, flags in [(b"x\n", []), (b"\xff\n", []), (b"1,2\n", []), (b"\n", ["--keep-empty-rows", "--required", "n"])]:
            with self.subTest(row=row):
                self.check(lambda count: b"n\n1\n" + row * count, 15_000, 1, "--on-error", "skip", "--schema", "n:int64", *flags)

    def test_repeated_headers(self):
        self.check(lambda count: b"a,b\n1,2\n" * count, 10_000, 100_000)
        self.check(lambda count: b"a,b\n1,2\n" * count, 10_000, 100_000, "--on-error", "skip")

    def test_short_rows_under_a_wide_header_cost_only_the_selected_columns(self):
        def make(count):
            return b",".join(b"c%d" % index for index in range(count)) + b"\n" + b"1\n" * 20 * count
        self.check(make, 1000, 200_000, "--ragged", "--columns", "c0,c1")

    def test_runs_of_marks(self):
        for mark, flags in [(b" ", ["--delimiter", "whitespace"]), (b"\\\\", ["--dialect", "mysql", "--delimiter", " "])]:
            with self.subTest(mark=mark):
                self.check(lambda count: b"1 " + mark * count + b"x\n", 100_000, 1, "--no-header", "--chunk-bytes", 256, *flags)
        self.check(lambda count: b"a|||b\n1|||2" + b"|||" * count + b"\n", 20_000, 1, "--delimiter", "|||", "--chunk-bytes", 256)

    def test_rows_to_skip_under_the_header(self):
        self.check(lambda count: b"a,b\n" + b"x,y\n" * count, 100_000, 0, "--skip-after-header", 10**6)


unittest.main()
