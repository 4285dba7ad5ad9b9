"""The text dumps of PostgreSQL and MariaDB give back what was put into the database.

The files in csv/dumps were written by PostgreSQL 15 and MariaDB 10.11 from ROWS. With MILLRACE_DATABASES=1,
installed servers also dump random rows. With MILLRACE_DATABASES=save, they write those files again.
"""
import os
import random
import unittest
from pathlib import Path

import database_servers
from support import CommandTest

FIXTURES = Path(__file__).resolve().parents[1] / "csv/dumps"
NAMES = ["id", "first", "price", "last"]
TEXTS = ["plain", "", None, "\\N", "N", "NULL", "\\", "\\.", "two\nlines", "dos\r\nlines", "\rreturns\r", "\n", "a\tb", " padded ",
         '"quoted"', '"', "it's", "a,b|c", "\b\f\v\x1a\x01\x7f", "C:\\new\\x41\\101", "東京 é 🙂", "# no comment", "long\t" * 30]
ROWS = [(n, text, None if n % 5 == 0 else n / 4, TEXTS[-1 - n]) for n, text in enumerate(TEXTS)] + [(None, "", None, "")]
FLAGS = {
    "postgres": [], "postgres-header": ["--delimiter", "|"], "postgres-pg_dump": [],
    "mysql": [], "mysql-enclosed": ["--delimiter", ",", "--quoting", "strict"],
}


def random_rows(pieces):
    r = random.Random(1)

    def text():
        return None if r.random() < 0.1 else "".join(r.choices(pieces, k=r.choice([0, 1, 2, 5, 40])))
    return [(n, text(), r.randrange(10**6) / 8, text()) for n in range(20_000)]


class Dumps(CommandTest):
    def check(self, name, dump, rows, chunk_sizes):
        flags = ["--dialect", name.split("-")[0], *FLAGS[name], self.file(dump)]
        expected = [list(row) for row in rows]
        for size in chunk_sizes:
            with self.subTest(name=name, chunk_bytes=size):
                typed = self.printed("rows", "--chunk-bytes", size, "--schema", "id:int64,first:string,price:float64,last:string", *flags)
                self.assertTrue(typed == [dict(zip(NAMES, row)) for row in rows])
        inferred = self.printed("rows", *flags)
        self.assertTrue([list(row.values()) for row in inferred] == expected, name)
        self.assertEqual(list(inferred[0]) == NAMES, "header" in name)
        records = self.printed("records", *flags)["header" in name:]
        self.assertTrue([record[1::2] for record in records] == [[text or "" for text in row[1::2]] for row in rows], name)

    def test_saved_dumps(self):
        for name in FLAGS:
            self.check(name, (FIXTURES / f"{name}.txt").read_bytes(), ROWS, [3, 4096])

    def check_server(self, server, dumps_of, pieces):
        if not os.environ.get("MILLRACE_DATABASES") or not database_servers.program(server):
            self.skip(f"a real server is used only with MILLRACE_DATABASES=1, and {server} installed")
        if os.environ["MILLRACE_DATABASES"] == "save":
            for name, dump in dumps_of(ROWS).items():
                (FIXTURES / f"{name}.txt").write_bytes(dump)
        rows = random_rows(pieces + [text for text in TEXTS[:-1] if text])
        for name, dump in dumps_of(rows).items():
            self.check(name, dump, rows, [999, 1 << 18])

    def test_a_postgres_server(self):
        self.check_server("initdb", database_servers.postgres_dumps, [chr(code) for code in range(1, 32)])

    def test_a_mariadb_server(self):
        self.check_server("mariadbd", database_servers.mariadb_dumps, [chr(code) for code in range(32)])


if __name__ == "__main__":
    unittest.main()
