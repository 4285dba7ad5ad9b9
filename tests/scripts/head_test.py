"""millrace head, with widths from Python's own unicodedata."""
import fcntl
import os
import pty
import re
import struct
import subprocess
import termios
import unicodedata
import unittest
from unittest import mock

from support import COMMAND, RUNNER, CommandTest


def width_of(text):
    return sum(0 if unicodedata.combining(each) else 2 if unicodedata.east_asian_width(each) in "WF" else 1 for each in text)


class Head(CommandTest):
    def lines(self, *arguments, width="", **how):
        with mock.patch.dict(os.environ, COLUMNS=str(width)):
            return self.run_command("head", *arguments, **how).stdout.decode().splitlines()

    def test_names_types_and_values_are_aligned(self):
        self.assertEqual(self.lines(self.file('city,fare,day\nOslo,12.5,2024-02-29\nnull,-7,\n" x",,2024-03-01\n')), [
            "city       fare  day",
            "string  float64  date",
            "------  -------  ----------",
            "Oslo       12.5  2024-02-29",
            '"null"     -7.0  null',
            '" x"       null  2024-03-01',
        ])
        self.assertEqual(self.lines(self.file('{"u":{"id":1},"tags":["a"]}\n', "in.jsonl"))[1::2], ["struct<id:int64>  list<string>", '{"id":1}          ["a"]'])

    def test_it_gives_ten_rows_unless_told_otherwise_and_reads_no_further(self):
        path = self.file("n\n" + "7\n" * 600_000 + '"open')
        for flags, rows in (([], 10), (["-n", "3"], 3), (["--max-rows", "25"], 25), (["-n", "0"], 0)):
            self.assertEqual(len(self.lines(path, *flags)), 3 + rows)
        self.assertEqual(self.lines(self.file("")), [])

    @unittest.skipIf(RUNNER, "the pipe would be the runner's")
    def test_it_ends_although_its_pipe_does_not(self):
        with subprocess.Popen([*COMMAND, "head", "-"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as head:
            with self.assertRaises(BrokenPipeError):
                head.stdin.write(b"n\n")
                for _ in range(10_000):
                    head.stdin.write(b"7\n" * 5000)
            self.assertEqual(head.wait(timeout=60), 0)
            self.assertEqual(head.stdout.read().split()[3:], [b"7"] * 10)

    def test_two_swapped_letters_are_one_slip(self):
        self.assertIn("did you mean head?", self.run_command("haed", "trips.csv", status=2).messages)

    def test_wide_characters_line_up_and_control_characters_are_escaped(self):
        lines = self.lines(self.file('名前,n\n東京都,1\ne\u0301,2\n"a\x1b[2J\n\u202e",3\n'))
        self.assertEqual(len(set(map(width_of, lines))), 1)
        self.assertEqual(lines[-1].split(), [r"a\x1B[2J\n\xE2\x80\xAE", "3"])

    def test_text_is_cut_and_columns_are_left_out_to_fit_but_numbers_stay_whole(self):
        path = self.file(f"id,note,{'長' * 30},at,last\n12345678901234567,{'word ' * 40}end,{'字' * 50},2024-02-29T01:02:03,x\n")
        for width in (5, 20, 47, 80, 200):
            with self.subTest(width):
                lines = self.lines(path, width=width)
                self.assertLessEqual(max(map(width_of, lines)), width)
                self.assertEqual(re.findall(r"123\d*", "".join(lines)), ["12345678901234567"] if width > 5 else [])
                self.assertEqual(lines[-1].startswith("and "), width < 80)
        self.assertEqual(self.lines(path, width=47)[-1], "and 2 more columns: at, last")
        self.assertIn("word " * 40, self.lines(path)[-1])

    @unittest.skipIf(RUNNER, "the terminal would be the runner's")
    def test_it_asks_a_terminal_for_its_width(self):
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        self.addCleanup(os.close, theirs)
        fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, 30, 0, 0))
        subprocess.run([*COMMAND, "head", self.file("a\n" + "x" * 99)], stdout=theirs, env={**os.environ, "COLUMNS": ""}, check=True, timeout=60)
        shown = b""
        while shown.count(b"\n") < 4:
            shown += os.read(ours, 1000)
        self.assertEqual(shown.decode().splitlines()[-1], "x" * 29 + "…")


unittest.main()
