"""convert and schema, against Python's csv, json and compression modules, and the gzip and zstd commands."""
import bz2
import csv
import io
import json
import lzma
import os
import random
import signal
import struct
import subprocess
import sys
import time
import unittest
from datetime import date, datetime, timedelta
from decimal import Decimal

from support import COMMAND, RUNNER, STARTS_SLOWLY, CommandTest

PARTS = ["word", "NA", '"', ",", ";", "\t", " ", "\n", "\r", "\r\n", "\\", "=", "\x1b", "\x85", "\u2028", "東", "😀"]
MANY = "n,s\n" + "".join(f"{n},text {n * n}\n" for n in range(30_000))


def random_float(r):
    value = struct.unpack("d", r.randbytes(8))[0] if r.random() < 0.3 else round(r.gauss(0, 10 ** r.randint(-3, 9)), r.randrange(12))
    return value if value - value == 0 else 0.0


def random_text(r):
    return "".join(r.choices(PARTS, k=r.choice([0, 1, 2, 30])))


# For each type: a value as JSON has it, and how a field of CSV gives that value.
TYPES = {
    "bool": (lambda r: r.random() < 0.5, json.loads),
    "int64": (lambda r: r.randrange(-(2**63), 2**63) >> r.randrange(64), int),
    "uint64": (lambda r: r.randrange(2**64), int),
    "float64": (random_float, float),
    "decimal(12,2)": (lambda r: r.randrange(-(10**11), 10**11) / 100, lambda text: float(Decimal(text))),
    "date": (lambda r: date.fromordinal(r.randint(1, date.max.toordinal())).isoformat(), str),
    "time": (lambda r: (datetime.min + timedelta(seconds=r.random() * 86_399)).time().isoformat(), str),
    "timestamp(utc)": (lambda r: (datetime.min + timedelta(milliseconds=r.randrange(3 * 10**14))).isoformat() + "Z", str),
    "string": (random_text, str),
    "json": (lambda r: r.choice([1, "a,b", [None, {"k": "\n"}]]), json.loads),
    "list<struct<x:float64,s:string>>": (lambda r: [{"x": random_float(r), "s": random_text(r)} for _ in range(r.randrange(3))], json.loads),
}


class RoundTrip(CommandTest):
    def test_flatten_makes_a_column_of_each_member_also_of_a_late_one(self):
        early = '{"user":{"id":1,"home":{"city":"Oslo"}},"tags":[{"a":1}]}\n'
        path = self.file(early * 10_005 + '{"user":null}\n{"user":{"late":true}}\n', "events.jsonl")
        self.run_command("convert", path, "--flatten", "--output", self.folder / "out.csv")
        lines = (self.folder / "out.csv").read_text().splitlines()
        self.assertEqual([*lines[:2], lines[-1], len(lines)], ["user.id,user.home.city,user.late,tags", '1,Oslo,,"[{""a"":1}]"', ",,true,", 10_008])
        clash = self.file('{"u.id":1,"u":{"id":2}}\n', "clash.jsonl")
        self.assertIn('two columns would be named "u.id"', self.run_command("convert", clash, "--flatten", "-o", "-", status=2).messages)

    def test_parquet_is_refused_with_the_line_that_writes_it(self):
        self.assertRegex(self.run_command("convert", self.file("a\n1\n"), "-o", self.folder / "out.Parquet", status=2).messages, "python3 -c 'import millrace; .*write_table")
        self.assertFalse((self.folder / "out.Parquet").exists())

    def test_python_reads_back_every_type(self):
        names = [f"c{index}" for index in range(len(TYPES))]
        schema = ",".join(f"{name}:{kind}" for name, kind in zip(names, TYPES))
        for seed in range(4):
            r = random.Random(seed)
            rows = [{name: make(r) if r.random() < 0.85 else None for name, (make, _) in zip(names, TYPES.values())} for _ in range(200)]
            given = ["--schema", schema, self.file("".join(json.dumps(row) + "\n" for row in rows), "rows.jsonl"), "--output", "-"]
            self.assertEqual(self.printed("convert", *given, "--to", "jsonl"), rows, seed)

            delimiter = ",;\t|"[seed]
            text = self.run_command("convert", *given, "--out-delimiter", delimiter, "--out-null", "NULL", *["--quote-all"] * (seed % 2)).stdout
            header, *records = csv.reader(io.StringIO(text.decode(), newline=""), delimiter=delimiter, strict=True)
            read = [[None if cell == "NULL" else parse(cell) for cell, (_, parse) in zip(record, TYPES.values())] for record in records]
            self.assertEqual([dict(zip(header, row)) for row in read], rows, seed)

    def test_nested_values_read_back_from_csv(self):
        rows = [{"k": k, "l": [[k, None], []] if k % 3 else None, "s": {"t": 'a",\n', "f": k / 4}, "j": [k, "x", {}][k % 3]} for k in range(200)]
        schema = ["--schema", "k:int64,l:list<list<int64>>,s:struct<t:string,f:float64>,j:json"]
        out = self.folder / "out.csv"
        self.run_command("convert", self.file("".join(json.dumps(row) + "\n" for row in rows)), "--output", out)
        for size in 7, 65536:
            self.assertEqual(self.printed("rows", *schema, "--chunk-bytes", size, out), rows)
        self.assertEqual(self.printed("rows", *schema, out, self.file("k\n7\n")), [*rows, {"k": 7, "l": None, "s": None, "j": None}])

    def test_a_cell_that_is_not_json_of_its_type_is_a_bad_value(self):
        reading = ["rows", "--schema", "l:list<int64>", self.file('k,l\n1,[1]\n2,"[2,true]"\n3,[\n4,\n5,[5]\n')]
        self.assertIn("line 3, field 2", self.run_command(*reading, status=1).messages)
        for flags, lists in (["null"], [[1], None, None, None, [5]]), (["skip"], [[1], None, [5]]), (["null", "--required", "l"], [[1], [5]]):
            self.assertEqual([row["l"] for row in self.printed(*reading, "--on-error", *flags)], lists)

    def test_a_row_of_dos_end_marks_reads_back(self):
        rows = [{"v": text} for text in ["\x1a", "\x1a\x1a", *["long enough for the vector kernel"] * 4, "\x1a"]]
        lines = "".join(json.dumps(row) + "\n" for row in rows)
        written = self.run_command("convert", "-", "--output", "-", stdin=lines.encode()).stdout
        self.assertEqual(self.printed("rows", "-", stdin=written), rows)

    def test_floats_are_spelled_as_repr_spells_them(self):
        r = random.Random(5)
        text = "x\n" + "".join(f"{random_float(r)!r}\n" for _ in range(5000))
        self.assertEqual(self.run_command("convert", self.file(text), "--output", "-").stdout.decode(), text)

    @unittest.skipIf(RUNNER, "the cross builds have no compressors")
    def test_the_standard_tools_read_what_is_compressed(self):
        def tool(name):
            return lambda data: subprocess.run([name, "-dc"], input=data, capture_output=True, check=True).stdout

        for suffix, inflate in {"gz": tool("gzip"), "zst": tool("zstd"), "xz": lzma.decompress, "bz2": bz2.decompress}.items():
            out = self.folder / f"out.csv.{suffix}"
            for text in ("", MANY):
                self.run_command("convert", self.file(text), "--output", out, "--level", 1)
                self.assertEqual(inflate(out.read_bytes()).decode(), text, suffix)
            self.run_command("convert", self.file("n,s\n-1,more\n"), "--output", out, "--append")
            self.assertEqual(inflate(out.read_bytes()).decode(), MANY + "-1,more\n", suffix)


class Files(CommandTest):
    def test_output_onto_its_own_input_widens_and_keeps_its_permissions(self):
        path = self.file("v\n" + "1\n" * 20_000 + "2.5\n")
        path.chmod(0o640)
        self.run_command("convert", path, "--output", path, "--infer", "proven")
        self.assertEqual(path.read_text(), "v\n" + "1.0\n" * 20_000 + "2.5\n")
        self.assertEqual(os.listdir(self.folder), ["input.csv"])
        if not RUNNER:
            self.assertEqual(path.stat().st_mode & 0o777, 0o640)

    def test_output_among_several_inputs_gets_a_notice(self):
        only = self.file("n\n1\n")
        self.assertEqual(self.run_command("convert", only, "--output", only).messages, "")
        self.assertIn("also one of the inputs", self.run_command("convert", only, self.file("n\n2\n", "b.csv"), "--output", only).messages)

    def test_a_folder_or_a_pattern_leaves_the_output_out(self):
        self.file("n\n1\n")
        out = self.folder / "all.csv"
        for found in (self.folder, self.folder, self.folder / "*.csv"):
            self.assertEqual(self.run_command("convert", found, "--output", out).messages, "")
            self.assertEqual(out.read_text(), "n\n1\n")
        self.assertIn("is the output", self.run_command("convert", self.folder / "al*", "--output", out, status=2).messages)
        if not RUNNER:
            with out.open("ab") as redirected:
                subprocess.run([*COMMAND, "convert", self.folder, "--no-out-header", "--output", "-"], stdout=redirected, check=True)
            self.assertEqual(out.read_text(), "n\n1\n1\n")

    def test_bad_input_and_bad_usage_leave_the_old_file(self):
        out = self.file("a,b\n", "out.csv")
        self.assertIn("line 30002", self.run_command("convert", self.file(MANY + "1\n"), "--output", out, status=1).messages)
        self.assertIn('"n"', self.run_command("convert", self.file(MANY), "--output", out, "--append", status=1).messages)
        for wrong in (["--to", "xml"], ["--out-null", "a,b"], ["--level", 3], ["--to", "jsonl", "--quote-all"], ["--rejects", out]):
            self.assertTrue(self.run_command("convert", self.folder / "input.csv", "--output", out, *wrong, status=2).messages)
        self.assertEqual((out.read_text(), len(os.listdir(self.folder))), ("a,b\n", 2))

    def test_appending_to_a_broken_file_offers_no_option_of_reading(self):
        for old in (b'a,b\n1,"cut', b"\xe9,b\n1,2\n"):
            out = self.file(old, "out.csv")
            done = self.run_command("convert", self.file("a,b\n3,4\n"), "--output", out, "--append", status=1)
            self.assertRegex(done.messages, r"out.csv: cannot append: line \d")
            self.assertNotIn("--", done.messages)
            self.assertEqual(out.read_bytes(), old)

    def test_appending_to_a_file_with_another_delimiter_names_the_flag(self):
        out = self.file("a;b\n1;2\n", "out.csv")
        appending = ["convert", self.file("a,b\n3,4\n"), "--output", out, "--append"]
        self.assertIn("--out-delimiter", self.run_command(*appending, status=1).messages)
        self.run_command(*appending, "--out-delimiter", ";")
        self.assertEqual(out.read_text(), "a;b\n1;2\n3;4\n")

    def test_appending_to_a_file_with_semicolons_names_the_decimal_mark_too(self):
        out = self.file("a;b\n1,5;2\n", "out.csv")
        appending = ["convert", self.file('{"a":1.234,"b":4}\n', "in.jsonl"), "--output", out, "--append"]
        self.assertIn("--out-decimal ','", self.run_command(*appending, status=1).messages)
        self.run_command(*appending, "--out-delimiter", ";", "--out-decimal", ",")
        self.assertEqual(out.read_text(), "a;b\n1,5;2\n1,234;4\n")

    def test_no_header_holds_for_both_sides_unless_one_is_named(self):
        given = ["convert", self.file("a\n1\n"), "--output", "-"]
        self.assertEqual(self.run_command(*given, "--no-header").stdout, b"a\n1\n")
        self.assertEqual(self.run_command(*given, "--no-header", "--out-header").stdout, b"column_1\na\n1\n")
        self.assertEqual(self.run_command(*given, "--no-out-header").stdout, b"1\n")

    def test_schema_holds_for_all_the_rows_and_can_be_pasted(self):
        path = self.file('{"a,b":1,"u":{"t":[]}}\n' * 12_000 + '{"a,b":0.5,"u":{"t":["x"]},"late":true}\n', "rows.jsonl")
        schema = self.run_command("schema", path).stdout.decode()
        self.assertEqual(schema, '"a,b":float64,u:struct<t:list<string>>,late:bool\n')
        self.assertEqual(self.run_command("schema", "--schema", schema.strip(), "-", stdin=path.read_bytes()).stdout.decode(), schema)


@unittest.skipIf(RUNNER, "needs the host's own signals and limits")
class Interruptions(CommandTest):
    def test_only_a_kill_leaves_a_temporary_file(self):
        out = self.file("old", "out.csv")
        for number in (signal.SIGTERM, signal.SIGHUP, signal.SIGKILL):
            # The command leaves a signal ignored that it finds so, as under nohup.
            with subprocess.Popen(["env", "--default-signal", *COMMAND, "convert", "-", "--output", out], stdin=subprocess.PIPE) as running:
                running.stdin.write(MANY.encode())
                running.stdin.flush()
                limit = time.monotonic() + 60
                while len(os.listdir(self.folder)) == 1 and time.monotonic() < limit:
                    time.sleep(0.001)
                running.send_signal(number)
                self.assertEqual(running.wait(60), -number)
            self.assertEqual((out.read_text(), len(os.listdir(self.folder))), ("old", 2 if number == signal.SIGKILL else 1))

    def test_a_file_that_cannot_grow_is_an_error(self):
        out = self.file("old", "out.csv")
        done = subprocess.run(["bash", "-c", 'ulimit -f 64; "$0" convert "$1" --output "$2"', *COMMAND, self.file(MANY), out], capture_output=True, timeout=60)
        self.assertEqual(done.returncode, 1, done.stderr)
        self.assertIn(b"out.csv: cannot write", done.stderr)
        self.assertEqual((out.read_text(), len(os.listdir(self.folder))), ("old", 2))

    def test_a_refused_write_in_a_sticky_folder_leaves_nothing(self):
        if os.geteuid() != 0:
            self.skip("only root can make the file of another user")
        self.folder.chmod(0o1777)
        source, out = self.file("n\n1\n"), self.file("old", "out.csv")
        out.chmod(0o666)
        with open(COMMAND[-1], "rb") as program:  # The folders above it may be closed to that user.
            done = subprocess.run([f"/proc/self/fd/{program.fileno()}", "convert", source, "--output", out], user=65534, pass_fds=[program.fileno()], capture_output=True)
        self.assertIn(b"out.csv: cannot", done.stderr)
        self.assertEqual((out.read_text(), len(os.listdir(self.folder))), ("old", 2))


@unittest.skipIf(STARTS_SLOWLY, "too many runs for an emulator or a sanitizer")
class PublicData(CommandTest):
    def test_the_cases_of_writing_and_of_many_files(self):
        done = subprocess.run([sys.executable, "-B", self.shared("check.py"), *COMMAND, "writing", "files"], capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)


if __name__ == "__main__":
    unittest.main()
