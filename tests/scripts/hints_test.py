"""Every hint works: the option that a notice or an error names makes that message go."""
import gzip
import itertools
import re
import shlex
import subprocess
import sys
import unittest

from support import COMMAND, RUNNER, STARTS_SLOWLY, CommandTest

VALUE = r"(?:'[^']*'(?:\\''[^']*')*|skip|null|plain|standard|lenient|none|\d+)"
HINT = re.compile(rf"use (--[a-z-]+)(?: ({VALUE}(?: or {VALUE})*)(?![\w-]))?")
LATE = 10_100


def column(*cells):
    return "v;k\n" + "".join(f"{cell};k\n" for cell in cells)


def remedies(message, values):
    """Each way out that a message offers, as arguments. `values` is for options that it names without one."""
    for clause in re.split(r"; (?=[a-z])|, or (?=use )", message):
        hints = [[[flag, value] for value in shlex.split(choices)[::2]] or [[flag]] for flag, choices in HINT.findall(clause)]
        if hints:
            yield from (sum(choice, []) for choice in itertools.product(*hints))
    for flag, value in values.items():
        assert flag in message, message
        yield [flag, str(value)]


# What the message says, the command line, the input, and perhaps those values.
VALUES = [
    ("no other reading", "rows", column("2,5", "14")),
    ("no other reading", "rows", column("14/02/2024")),
    ("stays text", "rows", column("2,500", "4,250")),
    ("stays text", "rows --thousands ,", column("2,5")),
    ("stays text", "rows --decimal ,", column("1.234")),
    ("stays text", "rows --infer plain", column("1'234,5")),
    ("stays text", "rows", column("731904", "52E41")),
    ("stays text", "rows", 'k,v\n1,"1,3"\n2,"2,10"\n'),
    ("cannot go back", "rows", column(*[""] * LATE, "2.5")),
    ("stays text", "rows", column("612 345 678")),
    ("stays text", "rows", column("01/02/2024 10:00", "03/04/2024")),
    ("stays text", "rows --date-format %d.%m.%Y", column("01/02/2024")),
    ("stays text", "rows", column("31-Jan-24")),
    ("stays text", "rows", column("14/02/2024", "02/14/2024")),
    ("stays text", "rows", column("$1,003.50", "($7.00)")),
    ("stays text", "rows --currency $", column("1.200,50 €")),
    ("stays text", "rows", column("7.5-", "3")),
    ("stays text", "rows", column("5%", "12,5 %")),
    ("stays text", "rows", column("06:45", "7:00:01")),
    ("stays text", "rows", column(2**64 - 1)),
    ("stays text", "rows", column(2**70)),
    ("stays text", "rows", column("2024-01-01T12:00:00+09:00", "2024-01-01T12:00:00")),
    ("stays text", "rows", column(1, 2, "007")),
    ("stays text", "rows", column(1, 2, "+4400000001")),
    ("stays text", "rows", column(1, 2, "don't know")),
    ("stays text", "rows --no-trim", column(1, 2, " 3")),
    ("stays text", "rows", column(1, 2, '"a\tb"')),
    ("stays text", "rows", column("1,5", "2,5", "-")),
    ("stays text", "rows", column("14.02.2024", "01.03.2024", "open")),
    ("stays text", "rows", column("true", "false", "?")),
    ("stays text", "rows", 'k,"a,\'b"\n1,06:45\n'),
    ("stays text", "rows", column("1.234")),
    ("stays text", "rows --currency €", column("1.200 €", "5 €")),
    ("stays text", "rows", column("−1.200", "+5")),
    ("read with a decimal point", "rows --schema v:int64", column("1.000", 5)),
    ("read with a decimal point", "rows --schema v:decimal(9,2),k:string", column("2.500")),
    ("words above numbers", "rows", "mass,length\nkg,m\n1,2\n3,4\n"),
    ("must differ", "rows --thousands .", column("1.500")),
    ("is not a float64", "rows --schema v:float64", column("1,500")),
    ("is not a decimal", "rows --schema v:decimal(9,2)", column("£4.20")),
    ("is not a date", "rows --schema v:date", column("01/02/2024")),
    ("is not a date", "rows --schema v:date --date-format v=%d.%m.%Y", column("01/02/2024")),
    ("is not an int64", "rows --schema v:int64", column(1, "7kg")),
    ("is missing", "rows --required v", column(1, "")),
    ("cannot go back", "rows", column(*[1] * LATE, "2,5")),
    ("cannot go back", "rows", column(*["14/02/2024"] * LATE, "14/02/2024 10:00")),
    ("cannot go back", "rows", column(*["2024-01-01T00:00:00Z"] * LATE, "2024-01-01")),
]

SHAPES = [
    ("has 1 field", "rows", "a,b\n1,2\n3,4\nend\n", {"--skip-footer": 1}),
    ("has 3 fields", "rows", "a,b\n1,2\n3,4\n5,6,7\n"),
    ("if it is the header", "rows", "1,2\n3,4\n"),
    ("if it is data", "rows", "1,2,3\n9,4,7\n"),
    ("would each be a whole row", "rows", 'a\tb\n1\t"x\n2\ty"\n'),
    ("a summary or a footer", "rows", "a,b\nx,1\nTotal,1\n"),
    ("skipped the title", "rows", "Report\n\na,b\n1,2\n", {"--skip-rows": 2}),
    ("may be a title", "rows", "Exported,2024-01-01\n\na,b\n1,2\n3,4\n"),
    ("closing quote", "rows", 'a,b\n1,"x"y\n'),
    ("quote", "rows --quoting strict", 'a,b\n1,6" nail\n'),
    ("never closed", "rows", 'a,b\n1,"x\n'),
    ("not hold the quote", 'rows --delimiter |"', 'a|"b\n1|"2\n'),
    ("not valid UTF-8", "rows", b"a\ncaf\xe9\n", {"--encoding": "cp1252"}),
    ("check --encoding", "rows --encoding cp932", b"a,b\n\x81 ,1\n", {"--encoding": "latin-1"}),
    ("columns, more than", "rows --max-columns 1", "a,b\n1,2\n", {"--max-columns": 2}),
    ("longer than", "rows --max-record-bytes 8", "a,b\n1,234567890123\n", {"--max-record-bytes": 99}),
    ("more than 0 rejects", "rows --schema a:int64 --on-error skip --max-errors 0", "a,b\n1,2\nx,3\n", {"--max-errors": 1}),
    ("inflate", "rows --max-inflated-bytes 4", gzip.compress(b"a,b\n1,2\n"), {"--max-inflated-bytes": 99}),
]

JSON = [
    ("cannot go back", "rows", '{"a":1}\n' * LATE + '{"a":"x"}\n'),
    ("is not an int64", "rows --schema a:int64", '{"a":1}\n{"a":"x"}\n'),
    ("required", "rows --required a", '{"a":1}\n{"b":2}\n'),
    ("--max-depth", "rows --max-depth 2", '{"a":[[[1]]]}\n', {"--max-depth": 9}),
    ("--max-columns", "rows --max-columns 1", '{"a":1,"b":2}\n', {"--max-columns": 2, "--columns": "a"}),
]

WRITING = [
    ("spreadsheet", "convert --output - --to csv", "a,b\n=1+1,2\n"),
    ("is for compression", "convert --output - --to csv --level 3", "a\n1\n", {"--compression": "gzip"}),
]


@unittest.skipIf(RUNNER, "too many runs for an emulator")
class Hints(CommandTest):
    def run_with(self, arguments, remedy, text):
        """A remedy replaces an earlier value of its option, except in a list."""
        command, *arguments = arguments
        for flag in {each for each in remedy if each.startswith("--")} - {"--schema", "--date-format", "--null"}:
            if flag in arguments:
                del arguments[arguments.index(flag) : arguments.index(flag) + 2]
        return self.run_command(command, *arguments, *remedy, "-", stdin=text.encode() if isinstance(text, str) else text, status=None)

    def check(self, cases):
        for says, line, text, *values in cases:
            with self.subTest(says=says, line=line, text=text[-60:]):
                messages = self.run_with(line.split(), [], text).messages
                (message,) = [each for each in messages.splitlines() if says in each]
                offered = list(remedies(message, values[0] if values else {}))
                self.assertTrue(offered, message)
                for remedy in offered:
                    done = self.run_with(line.split(), remedy, text)
                    self.assertEqual(done.returncode, 0, (message, remedy, done.messages))
                    self.assertNotIn(says, done.messages, remedy)

    def test_hints_about_values(self):
        self.check(VALUES)

    def test_hints_about_the_shape_of_a_table(self):
        self.check(SHAPES)

    def test_hints_about_json(self):
        self.check(JSON)

    def test_hints_about_writing(self):
        self.check(WRITING)


@unittest.skipIf(STARTS_SLOWLY, "too many runs for an emulator or a sanitizer")
class PublicData(CommandTest):
    def test_no_value_is_changed_by_its_type(self):
        done = subprocess.run([sys.executable, "-B", self.shared("check.py"), *COMMAND, "values"], capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)


if __name__ == "__main__":
    unittest.main()
