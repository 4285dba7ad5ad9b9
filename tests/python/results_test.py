"""What can be done with a table, a reader and a batch."""
import datetime
import functools
import io
import json
import os
import pickle
import warnings
from unittest import mock
from xml.etree import ElementTree

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa

import millrace
from samples import PackageTest, Trickle, column, numbers

BAD_ROWS = numbers(20_000) + b"x,late\n"


class Results(PackageTest):
    def test_a_table_has_a_length_a_schema_and_a_repr(self):
        table = millrace.read_table(self.file('n,"a\x1b[b"\n1,2024-01-02\n2,\n'))
        self.assertEqual((len(table), table.schema), (2, {"n": "int64", "a\x1b[b": "date"}))
        self.assertEqual(pa.schema(table.schema), pa.schema([("n", pa.int64()), ("a\x1b[b", pa.date32())]))
        self.assertEqual(repr(table), "millrace.Table: 2 rows, 2 columns\n    n  a\\x1B[b\nint64  date\n-----  ----------\n    1  2024-01-02\n    2  null")
        self.assertEqual(millrace.read_table(self.folder / "input.csv", schema=table.schema).schema, table.schema)

    def test_a_large_table_shows_its_first_rows_within_the_terminal(self):
        table = millrace.read_table(self.file(",".join(f"c{at}" for at in range(500)) + "\n" + ("1," * 499 + "1\n") * 25), chunk_bytes=4096)
        with mock.patch.dict(os.environ, COLUMNS="40"):
            lines = repr(table).splitlines()
        self.assertEqual((len(lines), lines[-2], max(map(len, lines))), (16, "and 15 more rows", 40))
        self.assertRegex(lines[-1], "^and 494 more columns: c6, ")

    def test_a_notebook_shows_users_text_as_text(self):
        name, value = "<b>&amp;", '</td><script a="b">$x$'
        page = ElementTree.fromstring(f"<page>{millrace.read_table(self.file(json.dumps({name: value, 'u': {name: 1}}), 'in.jsonl'))._repr_html_()}</page>")
        self.assertEqual([row[0].text for row in page.iter("tr")], [name, "string", value])
        self.assertEqual({each.tag for each in page.iter()}, {"page", "p", "div", "table", "thead", "tbody", "tr", "th", "td"})

    def test_batches_come_in_order_and_each_is_a_table(self):
        for read in (millrace.read_table, millrace.read_batches):
            rows = read(self.file(numbers(5000)), chunk_bytes=4096)
            for _ in range(2):
                batches = list(rows)
                self.assertGreater(len(batches), 5)
                self.assertEqual([n for each in batches for n in pa.record_batch(each)["n"].to_pylist()], list(range(5000)))
            self.assertEqual(pl.DataFrame(batches[1]).shape, (len(batches[1]), 2))

    def test_pandas_gets_exact_values_that_it_may_change(self):
        path = self.file("n,big,flag,x,day,word\n1,9007199254740993,true,0.5,2024-02-29,a\n2,,,,,\n")
        expected = pd.DataFrame({
            "n": [1, 2], "big": pd.array([2**53 + 1, None], "Int64"), "flag": pd.array([True, None], "boolean"), "x": [0.5, None],
            "day": pd.array([datetime.date(2024, 2, 29), None], "datetime64[ms]"), "word": ["a", None],
        })
        for read in (millrace.read_table, millrace.read_batches):
            frame = read(path).to_pandas()
            pd.testing.assert_frame_equal(frame, expected)
            frame.loc[0, "n"] = 5
            self.assertEqual(read(path).to_polars()["big"].to_list(), [2**53 + 1, None])
            self.assertEqual(read(path).to_pandas(types_mapper=pd.ArrowDtype)["big"].dtype, pd.ArrowDtype(pa.int64()))

    def test_pandas_gets_exact_integers_inside_structs_and_lists(self):
        big = 2**53 + 1
        path = self.file(f'{{"u":{{"id":{big}}},"ids":[{big},null],"items":[{{"id":{big}}},{{}}]}}\n{{}}\n', "ids.jsonl")
        first = millrace.read_table(path).to_pandas().iloc[0]
        self.assertEqual((first["u"], list(first["ids"]), list(first["items"])), ({"id": big}, [big, None], [{"id": big}, {"id": None}]))

    def test_polars_gets_strings_of_every_length_at_any_depth(self):
        rows = [{"s": "é" * (n % 9) + "x" * (n % 5) if n % 7 else None, "u": {"tags": ["y" * (n % 20), "z"]}} for n in range(3000)]
        table = millrace.read_table(self.file("".join(json.dumps(each) + "\n" for each in rows), "in.jsonl"), chunk_bytes=4096)
        self.assertTrue(table.to_polars().equals(pl.DataFrame(rows)))
        pa.table(millrace._table._WithViews(table._rows)).validate(full=True)

    def test_pyarrow_groups_by_a_category_of_many_batches(self):
        path = self.file("k\n" + "a\n" * 5000 + "b\n" * 3000)
        for read in (millrace.read_table, millrace.read_batches):
            counts = read(path, schema="k:category", chunk_bytes=4096).to_arrow().group_by("k").aggregate([("k", "count")])
            self.assertEqual(dict(zip(*counts.to_pydict().values())), {"a": 5000, "b": 3000})

    def test_an_arrow_stream_ends_with_an_error_where_the_schema_changes(self):
        text = numbers(150_000) + b"late,x\n"
        read = functools.partial(millrace.read_batches, allow_schema_change=True, on_notice=len)
        self.assertEqual({each.schema["n"] for each in read(Trickle(text))}, {"int64", "string"})
        self.assertRaisesRegex(pa.ArrowException, "schema has changed", pa.table, read(Trickle(text)))
        self.assertRaisesRegex(ValueError, "schema has changed", read(Trickle(text)).to_polars)

    def test_empty_input_converts(self):
        for read in (millrace.read_table, millrace.read_batches):
            for text, shape in (("", (0, 0)), ("a,b\n", (0, 2))):
                rows = read(self.file(text))
                self.assertEqual((rows.to_pandas().shape, rows.to_polars().shape, pa.table(rows).shape), (shape,) * 3)

    def test_a_stream_that_has_ended_gives_its_end_again(self):
        stream = pa.RecordBatchReader.from_stream(millrace.read_batches(self.file(numbers(9))))
        self.assertEqual([stream.read_all().num_rows for _ in range(3)], [9, 0, 0])

    def test_a_readers_conversions_raise_our_own_error(self):
        rows = millrace.read_batches(self.file(BAD_ROWS), schema="n:int64", chunk_bytes=4096)
        for convert in (rows.to_arrow, rows.to_pandas, rows.to_polars, lambda: list(rows)):
            self.assertRaisesRegex(millrace.ParseError, "line 20002", convert)

    def test_a_table_and_a_batch_pickle_with_their_rows_rejects_and_notices(self):
        with self.notices():
            table = millrace.read_table(self.file(BAD_ROWS), schema="n:decimal(9,1)", on_error="skip")
        (self.folder / "input.csv").unlink()
        copy = pickle.loads(pickle.dumps(table))
        self.assertEqual((copy.to_arrow(), copy.schema, copy.rejects, copy.notices), (table.to_arrow(), table.schema, table.rejects, table.notices))
        self.assertEqual(copy.rejects[0].kind, "value")
        self.assertEqual(pa.record_batch(pickle.loads(pickle.dumps(next(iter(table))))), pa.record_batch(next(iter(table))))
        for text in ("", "a,b\n", '{"a":[1],"b":{"c":"x"},"d":1}\n{"d":"x"}\n'):
            table = millrace.read_table(self.file(text, "input"), on_notice=lambda _: None)
            copy = pickle.loads(pickle.dumps(table))
            self.assertEqual((copy.schema, copy.to_arrow()), (table.schema, table.to_arrow()))

    def test_a_reader_pickles_as_what_it_reads_and_a_pipe_does_not(self):
        copy = pickle.loads(pickle.dumps(millrace.read_batches(self.file(numbers(9)), max_rows=3)))
        self.assertEqual(column(copy), [0, 1, 2])
        self.assertRaisesRegex(TypeError, "only once", pickle.dumps, millrace.read_batches(self.pipe()[0]))

    def test_a_reader_of_memory_pickles_with_its_bytes_and_one_of_an_open_file_says_why_not(self):
        begun = io.BytesIO(b"title\n" + numbers(3))
        begun.readline()
        for memory in (begun, memoryview(numbers(3)), bytearray(numbers(3))):
            self.assertEqual(column(pickle.loads(pickle.dumps(millrace.read_batches(memory)))), [0, 1, 2])
        with open(self.file(numbers(3)), "rb") as file:
            self.assertRaisesRegex(TypeError, "open file .*input.csv; pass its path", pickle.dumps, millrace.read_batches(file))

    def test_every_consumer_of_a_reader_hears_of_skipped_rows(self):
        for consume in (pa.table, pl.DataFrame, list, lambda rows: duckdb.sql("select count(*) from rows").fetchall()):
            rows = millrace.read_batches(self.file(BAD_ROWS), schema="n:int64", on_error="skip", chunk_bytes=4096)
            with self.notices() as told:
                consume(rows)
            self.assertRegex("".join(told), "1 reject")
            self.assertEqual([(each.line, each.raw) for each in rows.rejects], [(20_002, "x,late")])

    def test_a_reader_that_is_left_early_tells_of_skipped_rows_too(self):
        rows = millrace.read_batches(io.BytesIO(numbers(5000).replace(b"\n1,", b"\nx,")), schema="n:int64", on_error="skip", chunk_bytes=4096)
        with self.notices() as told:
            self.assertEqual([each.line for each in next(iter(rows)).rejects], [3])
        self.assertRegex("".join(told), "1 rejected")

    def test_the_bad_values_of_a_record_share_its_text(self):
        names = [f"c{index}" for index in range(50)]
        with self.notices():
            table = millrace.read_table(self.file(",".join(names) + "\n" + ",".join("x" * 50) + "\n"), schema=dict.fromkeys(names, "int64"), on_error="null")
        self.assertEqual((len(table.rejects), len({id(each.raw) for each in table.rejects})), (50, 1))

    def test_a_notice_is_compared_with_few_others_and_given_once(self):
        comparisons = []

        class Counted(str):
            __hash__ = str.__hash__

            def __eq__(self, other):
                comparisons.append(other)
                return str.__eq__(self, other)

        told = []
        request = millrace.read_batches("unused.csv", on_notice=told.append)._request
        for number in [*range(1000), 7]:
            request.tell(Counted(number))
        self.assertEqual(len(told), 1000)
        self.assertLess(len(comparisons), 10)

    def test_a_warning_points_at_the_caller(self):
        with warnings.catch_warnings(record=True) as seen:
            warnings.simplefilter("always")
            millrace.read_table(self.file("a,a\n1,2\n"))
        self.assertEqual([each.filename for each in seen], [__file__])
