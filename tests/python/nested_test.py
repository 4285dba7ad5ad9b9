"""Nested columns as pyarrow, Polars and DuckDB see them, against Python's json."""
import json
import random
import unittest

import duckdb
import polars as pl
import pyarrow as pa

import millrace
from samples import PackageTest


def order(r, number):
    def maybe(value):
        return None if r.random() < 0.2 else value

    items = [maybe({"sku": maybe("é" * r.randrange(4)), "sizes": maybe([maybe(r.random())] * r.randrange(3))}) for _ in range(r.randrange(4))]
    return {"n": number, "user": maybe({"id": maybe(r.randrange(2**62)), "home": maybe({"known": maybe(r.random() < 0.5)})}), "items": maybe(items)}


class NestedColumns(PackageTest):
    def setUp(self):
        super().setUp()
        r = random.Random(3)
        self.orders = [order(r, number) for number in range(3000)]
        self.path = self.file("".join(json.dumps(each) + "\n" for each in self.orders), "orders.jsonl")

    def test_pyarrow_validates_them_in_full(self):
        for options in {}, {"chunk_bytes": 999}, {"max_rows": 77}:
            table = pa.table(millrace.read_table(self.path, **options))
            table.validate(full=True)
            self.assertEqual(table.to_pylist(), self.orders[: options.get("max_rows")])

    def test_polars_reads_them(self):
        self.assertEqual(pl.DataFrame(millrace.read_table(self.path, chunk_bytes=9999)).to_dicts(), self.orders)

    def test_duckdb_reads_them(self):
        connection = duckdb.connect()
        connection.register("orders", millrace.read_batches(self.path, chunk_bytes=9999))
        rows = connection.sql("select n, user, items from orders order by n").fetchall()
        self.assertEqual([dict(zip(["n", "user", "items"], row)) for row in rows], self.orders)

    def test_each_takes_json_columns_and_empty_objects(self):
        read = millrace.read_table(self.file('{"v":1,"e":{},"l":[1,"x"]}\n{"v":{"k":[2]}}\n', "mixed.jsonl"))
        expected = [("1", "{}", ["1", '"x"']), ('{"k":[2]}', None, None)]
        table = pa.table(read)
        table.validate(full=True)
        self.assertEqual([tuple(row.values()) for row in table.to_pylist()], expected)
        self.assertEqual(pl.DataFrame(read).rows(), expected)
        self.assertEqual(duckdb.sql("select v->>'$.k[0]', typeof(v) from read").fetchall(), [(None, "JSON"), ("2", "JSON")])

    def test_the_real_files_validate(self):
        for path in self.shared("data/json").glob("*.jsonl"):
            table = pa.table(millrace.read_table(path))
            table.validate(full=True)
            self.assertEqual(table.num_rows, len(path.read_bytes().splitlines()))


if __name__ == "__main__":
    unittest.main()
