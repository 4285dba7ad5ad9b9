"""The millrace command, with expected values from Python's own csv, json and math."""
import csv
import json
import math
import os
import pty
import random
import re
import subprocess
import unittest

from support import COMMAND, RUNNER, CommandTest


def expected_figures(name, cells):
    values = [cell for cell in cells if cell != ""]
    figures = {"name": name, "nulls": len(cells) - len(values)}
    if all(re.fullmatch(r"-?(0|[1-9]\d*)", value) for value in values):
        numbers = [int(value) for value in values]
        return {**figures, "type": "int64", "min": min(numbers), "max": max(numbers), "sum": sum(numbers)}
    if all(re.fullmatch(r"-?(0|[1-9]\d*)(\.\d+)?(e[-+]?\d+)?", value) for value in values):
        numbers = [float(value) for value in values]
        return {**figures, "type": "float64", "min": min(numbers), "max": max(numbers), "sum": math.fsum(numbers)}
    return {**figures, "type": "string", "min": min(values), "max": max(values), "sum": None}


class Stats(CommandTest):
    def check_against_python(self, path, *flags):
        with open(path, newline="", encoding="utf-8") as file:
            names, *rows = csv.reader(file)
        columns = [expected_figures(name, cells) for name, cells in zip(names, zip(*rows))]
        self.assertEqual(self.printed("stats", "--json", *flags, path), [{"rows": len(rows), "columns": columns}])

    def test_real_data(self):
        self.check_against_python(self.shared("data/real/ourairports-runways.csv"), "--no-trim")

    def test_sums_are_exact_however_the_file_is_cut(self):
        r = random.Random(1)
        rows = [f"{r.uniform(-1, 1) * 10.0 ** r.randint(-30, 30)!r},{r.randrange(2**62, 2**63)},{r.randrange(9) * 5e-324!r}" for _ in range(3000)]
        path = self.file("\n".join(["x,n,tiny", "1e300,-1,0", *rows, "-1e300,,0"]))
        for flags in ([], ["--chunk-bytes", 100, "--threads", 5]):
            self.check_against_python(path, *flags)

    def test_the_other_types(self):
        path = self.file("b,d,m,x\ntrue,2024-02-29,-0.50,nan\nfalse,1955-01-02,12.25,2\ntrue,,,-inf\n")
        columns = self.printed("stats", "--json", "--schema", "m:decimal(6,2)", path)[0]["columns"]
        self.assertEqual(
            [(each["min"], each["max"], each["sum"]) for each in columns],
            [(False, True, 2), ("1955-01-02", "2024-02-29", None), (-0.5, 12.25, 11.75), ("-Infinity", 2, "NaN")],
        )

    def test_a_late_decimal_widens_a_file_and_stops_a_pipe(self):
        text = b"v\n" + b"1\n" * 20_000 + b"2.5\n"
        done = self.run_command("stats", "--json", self.file(text))
        self.assertEqual(json.loads(done.stdout)["columns"][0]["sum"], 20_002.5)
        self.assertIn("widened", done.messages)
        self.assertIn("use --schema 'v:float64'", self.run_command("stats", "-", stdin=text, status=1).messages)

    def test_members_and_items_are_listed_by_their_paths(self):
        path = self.file('{"u":{"id":4,"q\\"":"x"},"legs":[{"km":1.5},{"km":2}]}\n{"u":null,"legs":[{}]}\n', "rows.jsonl")
        columns = self.printed("stats", "--json", path)[0]["columns"]
        self.assertEqual(
            [(each["name"], each["nulls"], each["sum"]) for each in columns],
            [("u", 1, None), ("u.id", 1, 4), ('u.q"', 1, None), ("legs", 0, None), ("legs[]", 0, None), ("legs[].km", 1, 3.5)],
        )

    def test_unsigned_numbers_and_times(self):
        path = self.file("n,t,at\n18446744073709551615,23:00:00,2024-01-01T09:00:00+09:00\n1,01:00:00,\n")
        columns = self.printed("stats", "--json", "--schema", "n:uint64,t:time", path)[0]["columns"]
        self.assertEqual([(each["max"], each["sum"]) for each in columns], [(2**64 - 1, 2**64), ("23:00:00", None), ("2024-01-01T00:00:00Z", None)])


class ManyFiles(CommandTest):
    def test_every_command_takes_files_folders_and_patterns(self):
        (self.folder / "days").mkdir()
        first, second = self.file("n\n1\n", "days/9.csv"), self.file("n\n2.5\n", "days/10.csv")
        for given in ([first, second], [self.folder / "days"], [self.folder / "days/[0-9]*.csv"]):
            self.assertEqual(self.printed("rows", *given), [{"n": 1}, {"n": 2.5}])
            self.assertEqual(self.printed("records", *given), [["n"], ["1"], ["n"], ["2.5"]])
            self.assertEqual(self.printed("stats", "--json", *given)[0]["columns"][0]["sum"], 3.5)
            self.assertEqual(self.run_command("schema", *given).stdout, b"n:float64\n")
            self.assertEqual(self.run_command("convert", *given, "--output", "-").stdout, b"n\n1\n2.5\n")
        self.assertIn("[a,b]", self.run_command("rows", first, "[a,b]", status=1).messages)

    def test_rejects_have_their_path_and_never_overwrite_an_input(self):
        good, bad, rejects = self.file("n\n1\n", "a.csv"), self.file(b"n\ncaf\xe9\n", "b.csv"), self.folder / "rejects"
        skipping = ["rows", "--schema", "n:int64", "--on-error", "skip", self.folder, "--rejects"]
        self.assertEqual(self.printed(*skipping, rejects), [{"n": 1}])
        reject = json.loads(rejects.read_text())
        self.assertEqual((reject["path"][-5:], reject["raw"]), (bad.name, "caf\\xE9"))
        self.assertIn("plain text", self.run_command(*skipping, self.folder / "rejects.gz", status=2).messages)
        self.assertIn("overwrite", self.run_command(*skipping, good, status=2).messages)
        self.assertEqual(good.read_text(), "n\n1\n")


class Output(CommandTest):
    def test_bytes_that_are_not_text_are_spelled_out(self):
        self.assertEqual(self.printed("records", "--encoding", "bytes", self.file(b"caf\xe9,\xc3\xa9\n")), [["caf\\xE9", "é"]])

    def test_text_stays_text(self):
        text = 'a"\\\x1b[2J\x00\x7f\x9b\u2028é東😀\r\n'
        path = self.file('n\x1b,v\n1,"' + text.replace('"', '""') + '"\n', "größe 東京.csv")
        self.assertEqual(self.printed("rows", path), [{"n\x1b": 1, "v": text}])
        self.assertEqual(self.printed("records", path)[1], ["1", text])
        for command in ("stats", "rows", "records"):
            self.assertNotRegex(self.run_command(command, path).stdout.decode(), "[\x00-\x09\x0b-\x1f\x7f-\x9f]")

    def test_rows_before_a_fault_are_printed(self):
        done = self.run_command("rows", self.file("k,v\n1,2024-03-01 10:00:00.25+01:00\n2\n"), status=1)
        self.assertEqual(done.stdout, b'{"k":1,"v":"2024-03-01T09:00:00.250000Z"}\n')
        self.assertRegex(done.messages, r"input.csv: line 3: .* 1 field")

    def test_an_unknown_subcommand_gets_the_nearest_or_a_list(self):
        for wrong, advice in (("stat", "did you mean stats?"), ("Covert", "did you mean convert?"), ("trips\x1b.csv", "choose one of head, stats, ")):
            messages = self.run_command(wrong, "trips.csv", status=2).messages
            self.assertIn(advice, messages)
            self.assertNotIn("\x1b", messages)

    def test_advice_names_flags_and_leaves_the_users_text_alone(self):
        messages = self.run_command("rows", self.file("max_columns,set ragged\n1,skip_rows\n"), "--schema", "set ragged:int64", status=1).messages
        self.assertRegex(messages, r'\("set ragged"\): "skip_rows" .* use --on-error')
        self.assertIn("--out-null is for CSV", self.run_command("convert", self.file("a\n1\n"), "-o", "-", "--to", "jsonl", "--out-null", "x", status=2).messages)

    def test_exit_status(self):
        path = self.file("")
        self.assertEqual(self.printed("stats", "--json", path), [{"rows": 0, "columns": []}])
        self.assertIn("Examples:", self.run_command("--help").stdout.decode())
        self.assertIn("missing.csv", self.run_command("rows", self.folder / "missing.csv", status=1).messages)
        for wrong in ([], ["rows"], ["rows", "--threads", "-1", path], ["rows", "--quoting", "x", path], ["rows", "--schema", "a", path], ["rows", "--chunk-bytes", "0", path]):
            self.assertTrue(self.run_command(*wrong, status=2).messages)


@unittest.skipIf(RUNNER, "needs the host's own terminals and devices")
class Streams(CommandTest):
    def test_progress_shows_on_a_terminal_only(self):
        path = self.file("a,b\n" + "1,2\n" * 100_000)
        self.assertEqual(self.run_command("stats", path).stderr, b"")
        screen, terminal = pty.openpty()
        subprocess.run([*COMMAND, "stats", path], stderr=terminal, stdout=subprocess.DEVNULL, check=True)
        self.assertRegex(os.read(screen, 4096), rb"^\r\[[# ]{30}\] +\d+%")
        os.close(screen)
        os.close(terminal)

    def test_a_full_or_closed_stdout_is_an_error(self):
        path = self.file("a,b\n" + "1,2\n" * 100_000)
        for redirect in (">/dev/full", ">&-"):
            done = subprocess.run(["bash", "-o", "pipefail", "-c", f'"$0" rows "$1" {redirect}', *COMMAND, path], capture_output=True, timeout=60)
            self.assertEqual(done.returncode, 1, redirect)
            self.assertIn(b"(standard output): cannot write", done.stderr)

    def test_a_reader_that_has_had_enough_ends_the_command_in_silence(self):
        path = self.file("a,b\n" + "1,2\n" * 100_000)
        for command in ("rows", "records", "convert --output -", "convert --output /dev/stdout"):
            done = subprocess.run(["bash", "-o", "pipefail", "-c", f'"$0" {command} "$1" | true', *COMMAND, path], capture_output=True, timeout=60)
            self.assertEqual((done.returncode, done.stderr), (128 + 13, b""), command)


if __name__ == "__main__":
    unittest.main()
