"""Hard shapes end in the right answer or a refusal that names its limit, under caps on memory and CPU time.

The caps are far above what linear work needs, and far below what quadratic work or a bomb would.
"""
import json
import resource
import subprocess
import time
import unittest
import zlib
from pathlib import Path

from support import COMMAND, CommandTest

MIB = 1 << 20


def caps():
    resource.setrlimit(resource.RLIMIT_AS, (2048 * MIB, 2048 * MIB))
    resource.setrlimit(resource.RLIMIT_CPU, (60, 60))


class Shapes(CommandTest):
    def start(self, *arguments, **streams):
        return subprocess.Popen([*COMMAND, *map(str, arguments), "--threads", "2"], preexec_fn=caps, bufsize=0,
                                stdout=subprocess.PIPE, stderr=subprocess.PIPE, **streams)

    def stats(self, content, *flags):
        """The statistics, or the message."""
        with self.start("stats", "--json", self.file(content), *flags) as process:
            output, messages = process.communicate(timeout=120)
        self.assertIn(process.returncode, (0, 1), messages)
        return json.loads(output) if process.returncode == 0 else messages.decode()

    def refusal_of_endless(self, start, repeated):
        with self.start("stats", "-", stdin=subprocess.PIPE) as process:
            with self.assertRaises(BrokenPipeError):
                process.stdin.write(start)
                for _ in range(200):
                    process.stdin.write(repeated * (MIB // len(repeated)))
            self.assertEqual(process.wait(120), 1)
            return process.stderr.read().decode()

    def test_one_endless_line(self):
        for repeated in (b"x", b",", b" ", b'"'):
            self.assertIn("--max-record-bytes", self.refusal_of_endless(b"", repeated))

    def test_a_quote_that_never_closes(self):
        message = self.refusal_of_endless(b'a,b\n1,2\n3,"', b"4,5\n")
        self.assertRegex(message, "line 3.*--max-record-bytes")

    def test_a_million_columns(self):
        table = b",".join(b"c%d" % index for index in range(10**6)) + b"\n" + b",".join([b"1"] * 10**6) + b"\n"
        self.assertIn("--max-columns", self.stats(table))
        self.assertEqual(sum(column["sum"] for column in self.stats(table, "--max-columns", 10**6)["columns"]), 10**6)

    def test_many_columns_of_one_name(self):
        table = b",".join([b"a"] * 90_000) + b"\n" + b",".join([b"1"] * 90_000) + b"\n"
        self.assertEqual(len({column["name"] for column in self.stats(table)["columns"]}), 90_000)

    def test_only_newlines(self):
        for line_end in (b"\n", b"\r\n"):
            self.assertEqual(self.stats(b"a,b\n" + line_end * 32 * MIB + b"1,2\n")["rows"], 1)
            self.assertEqual(self.stats(line_end * 8 * MIB)["rows"], 0)

    def test_only_quotes(self):
        column = self.stats(b"a\n" + b'"' * 8 * MIB, "--chunk-bytes", 512)["columns"][0]
        self.assertTrue(column["max"] == '"' * (4 * MIB - 1))

    def test_a_compression_bomb(self):
        packer = zlib.compressobj(wbits=31)
        member = packer.compress(b"1\n" * 8 * MIB) + packer.flush()
        self.assertIn("--max-inflated-bytes", self.stats(member * 1000, "--max-inflated-bytes", 20 * MIB))

    def test_a_stalled_consumer_stops_the_reading(self):
        with self.start("records", "-", "--memory-bytes", 4 * MIB, stdin=subprocess.PIPE) as process:
            with subprocess.Popen(["yes", "1234,abcde"], stdout=process.stdin) as producer:
                def written():
                    return int(Path(f"/proc/{producer.pid}/io").read_text().split()[3])
                self.assertTrue(process.stdout.read(1))
                seen = -1
                while seen != (seen := written()) and seen < 64 * MIB:
                    time.sleep(0.3)
                producer.kill()
            process.kill()
        self.assertLess(seen, 16 * MIB)


unittest.main()
