"""Compressed and generated input, against Python's modules and the zstd and bgzip commands."""
import bz2
import csv
import gzip
import io
import json
import lzma
import random
import struct
import subprocess
import sys
import unittest
import zlib

from support import COMMAND, RUNNER, STARTS_SLOWLY, CommandTest

ROWS = [[str(n), f"text\n{n * n}"] for n in range(8000)]
TEXT = "".join(f'{n},"{text}"\n' for n, text in ROWS).encode()


def zstd(data, *flags):
    return subprocess.run(["zstd", "-q", *flags], input=data, capture_output=True, check=True).stdout


def bgzip(data):
    return subprocess.run(["bgzip"], input=data, capture_output=True, check=True).stdout


def gzip_with_every_header_part(data):
    header = b"\x1f\x8b\x08\x1e" + bytes(6) + b"\x04\x00ab\x00\x00" + b"name\x00comment\x00"
    header += struct.pack("<H", zlib.crc32(header) & 0xFFFF)
    return header + gzip.compress(data)[10:]


class Compression(CommandTest):
    def test_a_build_without_the_feature_says_so(self):
        done = self.run_command("records", self.file(gzip.compress(b"a")), status=1 if RUNNER else 0)
        self.assertEqual("no gzip support" in done.messages, bool(RUNNER))

    @unittest.skipIf(RUNNER, "the cross builds have no inflaters")
    def test_members_are_joined_wherever_they_are_cut(self):
        for pack in (gzip.compress, gzip_with_every_header_part, bgzip, zstd, lzma.compress, bz2.compress):
            packed = pack(TEXT[:1001]) + pack(b"") + pack(TEXT[1001:])
            self.assertEqual(self.printed("records", self.file(packed)), ROWS)
            self.assertEqual(self.printed("records", "--chunk-bytes", 999, "-", stdin=packed), ROWS)

    @unittest.skipIf(RUNNER, "the cross builds have no inflaters")
    def test_damage_is_an_error_and_never_a_short_table(self):
        for pack in (gzip.compress, zstd, lzma.compress, bz2.compress):
            packed = pack(TEXT)
            flipped = [packed[:at] + bytes([packed[at] ^ 16]) + packed[at + 1 :] for at in (100, len(packed) // 2, len(packed) - 2)]
            for damaged in [packed[:10], packed[: len(packed) // 2], packed[:-1], packed + packed[:12], packed + b"junk", *flipped]:
                self.assertTrue(self.run_command("stats", self.file(damaged), status=1).messages)
            self.assertIn("truncated", self.run_command("records", self.file(packed[:-1]), status=1).messages)

    @unittest.skipIf(RUNNER, "the cross builds have no inflaters")
    def test_limits_name_their_options(self):
        path = self.file(zstd(TEXT, "--long=28"))
        self.assertRegex(self.run_command("records", path, status=1).messages, "--max-zstd-window-bytes")
        self.assertEqual(self.printed("records", "--max-zstd-window-bytes", "256M", "--max-inflated-bytes", len(TEXT), path), ROWS)
        for pack in (gzip.compress, bgzip, lzma.compress, bz2.compress):
            done = self.run_command("records", "--max-inflated-bytes", len(TEXT) - 1, self.file(pack(TEXT)), status=1)
            self.assertRegex(done.messages, "--max-inflated-bytes")
        done = self.run_command("records", "--max-zstd-window-bytes", "1M", self.file(lzma.compress(TEXT)), status=1)
        self.assertRegex(done.messages, "xz.*--max-zstd-window-bytes")


class AgainstPython(CommandTest):
    def test_lenient_quoting_reads_any_text_as_the_csv_module_does(self):
        for seed in range(6 if RUNNER else 40):
            r = random.Random(seed)
            delimiter = r.choice(",;\t|")
            parts = ['"', '"', '""', delimiter, delimiter, "\n", "\r\n", "\r", " ", "é", "\\"] + ["word"] * r.randrange(20)
            text = "".join(r.choices(parts, k=5000))
            expected = [row for row in csv.reader(io.StringIO(text, newline=""), delimiter=delimiter) if row]
            flags = ["--quoting", "lenient", "--delimiter", delimiter, "--chunk-bytes", r.randint(1, 3000), "--threads", r.randint(1, 4)]
            self.assertEqual(self.printed("records", *flags, self.file(text)), expected, seed)

    def test_what_the_csv_module_writes_comes_back_typed(self):
        for seed in range(3 if RUNNER else 12):
            r = random.Random(seed)
            words = ["a b", 'say "x"', "1,5;|\t", "two\r\nlines", "東京"]
            rows = [{"n": r.randrange(-(10**r.randint(1, 18)), 1000), "x": r.gauss(0, 10.0 ** r.randint(-9, 9)), "s": r.choice(words)} for _ in range(500)]
            out = io.StringIO()
            quoting = (csv.QUOTE_MINIMAL, csv.QUOTE_ALL, csv.QUOTE_NONNUMERIC)[seed % 3]
            writer = csv.DictWriter(out, list(rows[0]), delimiter=",;\t|"[seed % 4], quoting=quoting)
            writer.writeheader()
            writer.writerows(rows)
            self.assertEqual(self.printed("rows", self.file(out.getvalue())), rows, seed)


class Rejects(CommandTest):
    def test_rejects_are_written_and_counted(self):
        path, rejects = self.file('n,s\n1,a\nx,"b\nc"\n3\n'), self.folder / "rejects.jsonl"
        done = self.run_command("rows", "--schema", "n:int64", "--on-error", "skip", "--rejects", rejects, path)
        self.assertIn("2 rejects", done.messages)
        listed = [json.loads(line) for line in rejects.read_text().splitlines()]
        self.assertEqual([(each["line"], each["field"], each["kind"], each["raw"]) for each in listed], [(3, 1, "value", 'x,"b\nc"'), (5, None, "field_count", "3")])
        self.assertIn("0 rejects", self.run_command("rows", "--on-error", "skip", self.file("n\n1\n")).messages)

    def test_a_reject_does_not_offer_the_policy_that_made_it(self):
        rejects = self.folder / "rejects.jsonl"
        for text in "n,s\n1,a\n2,b\nx,c\n,d\n3\n", '{"n":1}\n{"n":"x"}\n{}\n{"n":\n':
            self.run_command("rows", "--schema", "n:int64", "--required", "n", "--on-error", "skip", "--rejects", rejects, self.file(text))
            self.assertEqual(len(rejects.read_text().splitlines()), 3)
            self.assertNotIn("--on-error", rejects.read_text())


@unittest.skipIf(STARTS_SLOWLY, "too many runs for an emulator or a sanitizer")
class PublicData(CommandTest):
    def test_the_public_suites_real_files_and_cases(self):
        groups = ["suites", "real", "cases", "dialects", "faults"]
        done = subprocess.run([sys.executable, "-B", self.shared("check.py"), *COMMAND, *groups], capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)


if __name__ == "__main__":
    unittest.main()
