"""HTTP URLs and responses, from a server on loopback that misbehaves on request."""
import gzip
import http.server
import re
import socket
import tempfile
import threading
import traceback
import urllib.request
import zlib
from unittest import mock

import aiohttp
import fsspec
import pyarrow as pa

import millrace
import millrace.dask
from samples import PackageTest, column, numbers

TEXT = numbers(60_000)
CUT = TEXT[: TEXT.index(b"\n50000,") + 8]
ROWS = list(range(60_000))


class Handler(http.server.BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        self.server.requests.append(f"{self.command} {self.path}")
        try:
            self.server.script(self)
        except ConnectionError:  # The reader has seen enough.
            pass

    do_HEAD = do_POST = do_GET

    def answer(self, body, status=200, **headers):
        self.send_response(status)
        for name, value in {"Content_Length": len(body), **headers}.items():
            if value is not None:
                self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def answer_range(self, body, most=1 << 30, **headers):
        if not (asked := re.fullmatch(r"bytes=(\d+)-(\d+)", self.headers.get("Range", ""))):
            return self.answer(body, **headers)
        first = int(asked[1])
        part = body[first : int(asked[2]) + 1][:most]
        self.answer(part, 206 if part else 416, Content_Range=f"bytes {f'{first}-{first + len(part) - 1}' if part else '*'}/{len(body)}", **headers)

    def answer_in_chunks(self, body, is_closed=True):
        self.protocol_version = "HTTP/1.1"
        self.answer(b"%x\r\n%s\r\n" % (len(body), body) + (b"0\r\n\r\n" if is_closed else b""), Content_Length=None, Transfer_Encoding="chunked", Connection="close")


class Web(PackageTest):
    def serve(self, script, host="127.0.0.1"):
        """Gives the server's address, as a URL has it."""

        class Server(http.server.ThreadingHTTPServer):
            address_family = socket.AF_INET6 if ":" in host else socket.AF_INET

        self.server = self.enterContext(Server((host, 0), Handler))
        self.server.script, self.server.requests = script, []
        threading.Thread(target=self.server.serve_forever, args=[0.01]).start()
        self.addCleanup(self.server.shutdown)
        return f"{f'[{host}]' if ':' in host else host}:{self.server.server_port}"

    def urlopen(self, url):
        return self.enterContext(urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url))

    def test_every_kind_of_server_gives_the_whole_table(self):
        packed = gzip.compress(TEXT, 0)
        for name, script in {
            "ranges": lambda asked: asked.answer_range(TEXT),
            "short ranges": lambda asked: asked.answer_range(TEXT, most=100_000),
            "no ranges": lambda asked: asked.answer(TEXT),
            "chunks": lambda asked: asked.answer_in_chunks(TEXT),
            "no length": lambda asked: asked.answer(TEXT, Content_Length=None),
            "HEAD says zero": lambda asked: asked.answer(b"" if asked.command == "HEAD" else TEXT),
            "HEAD says less": lambda asked: asked.answer_range(CUT if asked.command == "HEAD" else TEXT),
            "HEAD is refused": lambda asked: asked.answer(b"", 403) if asked.command == "HEAD" else asked.answer_range(TEXT),
            "a gzip variant": lambda asked: asked.answer_range(packed, Content_Encoding="gzip") if "gzip" in asked.headers["Accept-Encoding"] else asked.answer_range(TEXT),
            "only gzip": lambda asked: asked.answer_range(packed, Content_Encoding="gzip"),
            "only deflate": lambda asked: asked.answer_range(zlib.compress(TEXT, 1), Content_Encoding="deflate"),
            "a redirection": lambda asked: asked.answer(b"", 302, Location="/moved") if asked.path != "/moved" else asked.answer_range(TEXT),
        }.items():
            with self.subTest(name):
                self.assertTrue(column(millrace.read_table(f"http://{self.serve(script)}/x.csv")) == ROWS)

    def test_an_empty_file_is_an_empty_table(self):
        self.assertEqual(len(millrace.read_table(f"http://{self.serve(lambda asked: asked.answer_range(b''))}/x.csv")), 0)

    def test_a_server_without_ranges_is_asked_once_although_a_column_widens(self):
        with self.notices():
            table = millrace.read_table(f"http://{self.serve(lambda asked: asked.answer(TEXT + b'late,x'))}/x.csv")
        self.assertEqual((column(table)[-2:], self.server.requests), (["59999", "late"], ["GET /x.csv"]))

    def test_more_urls_than_connections_are_read_as_one_table(self):
        async def one_connection(**how):
            return aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=1), **how)

        scripts = {"/ranges": Handler.answer_range, "/whole": Handler.answer, "/chunks": Handler.answer_in_chunks}
        place = self.serve(lambda asked: scripts[asked.path](asked, TEXT))
        with mock.patch.object(tempfile, "tempdir", str(self.folder)):
            rows = millrace.read_batches([f"http://{place}{path}" for path in [*scripts] * 2], storage_options={"get_client": one_connection})
            self.assertTrue(column(rows) == ROWS * 6)
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_a_body_that_stops_short_is_an_error(self):
        for name, script in {
            "before its length": lambda asked: asked.answer(CUT, Content_Length=len(TEXT)),
            "before its last chunk": lambda asked: asked.answer_in_chunks(CUT, is_closed=False),
            "before the length of HEAD": lambda asked: asked.answer(CUT, Content_Length=len(TEXT) if asked.command == "HEAD" else None),
            "inside gzip": lambda asked: asked.answer(gzip.compress(TEXT, 1)[:-5000], Content_Length=None, Content_Encoding="gzip"),
        }.items():
            with self.subTest(name):
                self.assertRaises(OSError, millrace.read_table, f"http://{self.serve(script)}/x.csv")

    def test_an_open_response_that_stops_short_is_an_error(self):
        url = f"http://{self.serve(lambda asked: asked.answer(TEXT if 'whole' in asked.path else CUT, Content_Length=len(TEXT)))}"
        self.assertTrue(column(millrace.read_table(self.urlopen(url + "/whole"))) == ROWS)
        self.assertRaisesRegex(OSError, "before its Content-Length", millrace.read_table, self.urlopen(url + "/cut"))
        self.assertRaisesRegex(OSError, "before its Content-Length", list, millrace.read_batches(self.urlopen(url + "/cut")))

    def test_a_file_that_changes_between_ranges_is_an_error(self):
        def script(asked):
            is_first = len(asked.server.requests) == 1
            asked.answer_range(TEXT if is_first else TEXT.replace(b",w", b",v"), ETag=f'"{is_first}"')

        self.assertRaisesRegex(OSError, "changed", millrace.read_table, f"http://{self.serve(script)}/x.csv")

    def test_an_answer_that_is_not_the_file_is_an_error(self):
        for status, kind in ((202, OSError), (403, PermissionError), (404, FileNotFoundError), (503, OSError)):
            self.assertRaisesRegex(kind, f"answered {status}", millrace.read_table, f"http://{self.serve(lambda asked: asked.answer(b'wait', status))}/x.csv")

    def test_caches_streams_and_dask_read_it_too(self):
        url = f"http://{self.serve(lambda asked: asked.answer_range(TEXT))}/x.csv"
        for cache in ("filecache", "simplecache", "blockcache"):
            with self.subTest(cache):
                self.assertTrue(column(millrace.read_table(f"{cache}::{url}", storage_options={cache: {"cache_storage": str(self.folder / cache)}})) == ROWS)
        for block_size in (0, 100_000):
            with fsspec.open(url, block_size=block_size) as file:
                self.assertTrue(column(millrace.read_table(file)) == ROWS)
        self.assertTrue(millrace.dask.read_csv(url, part_bytes=300_000).n.compute().tolist() == ROWS)

    def test_a_cache_keeps_no_download_that_was_cut(self):
        url = f"simplecache::http://{self.serve(lambda asked: asked.answer(CUT, Content_Length=len(TEXT)))}/x.csv"
        cache = {"simplecache": {"cache_storage": str(self.folder)}}
        self.assertRaises(OSError, millrace.read_table, url, storage_options=cache)
        self.server.script = lambda asked: asked.answer(TEXT)
        self.assertTrue(column(millrace.read_table(url, storage_options=cache)) == ROWS)

    def test_a_glob_follows_the_links_of_an_index_and_fails_if_one_does(self):
        pages = {"/": b'<a href="a/">a</a> <a href="b/">b</a>', "/a": b'<a href="1.csv">1</a>', "/b": b'<a href="2.csv">2</a>', "/a/1.csv": numbers(1, 1), "/b/2.csv": numbers(1, 2)}
        url = f"http://{self.serve(lambda asked: asked.answer(pages[asked.path]) if pages.get(asked.path) else asked.answer(b'', 503 if asked.path in pages else 404))}/*/*.csv"
        self.assertEqual(column(millrace.read_table(url)), [1, 2])
        pages["/b"] = None
        self.assertRaisesRegex(OSError, "503", millrace.read_table, url)

    def test_two_colons_in_an_address_or_a_query_make_no_chain(self):
        self.assertEqual(len(millrace.read_table(f"http://{self.serve(lambda asked: asked.answer(numbers(2)))}/x.csv?of=a::b")), 2)
        self.assertEqual(urllib.parse.unquote(self.server.requests[0]), "GET /x.csv?of=a::b")
        try:
            url = f"http://{self.serve(lambda asked: asked.answer(numbers(1)), '::1')}/x.csv"
        except OSError:
            self.skip("this machine has no IPv6 loopback")
        for chain in ("", "simplecache::"):
            self.assertEqual(column(millrace.read_table(chain + url, path_column="file"), "file"), [url])

    def test_a_password_and_a_query_are_sent_and_never_shown(self):
        def script(asked):
            is_signed = "Authorization" in asked.headers and asked.path.endswith("?sig=SECRET")
            asked.answer(b"n\n1\nx\n", 403 if "denied" in asked.path or not is_signed else 404 if "missing" in asked.path else 200)

        place = self.serve(script)
        for chain in ("", "simplecache::", "filecache::"):
            good, denied, missing, pattern = (f"{chain}http://me:SECRET@{place}/{name}.csv?sig=SECRET" for name in ("x", "denied", "missing", "missing*"))
            self.assertEqual(column(millrace.read_table(good, path_column="file", schema="n:string"), "file"), [f"http://{place}/x.csv"] * 2)
            self.assertNotIn("SECRET", repr(millrace.read_batches(good)))
            for fails in (
                lambda: millrace.read_table(good, schema="n:int64"),
                lambda: millrace.read_table(denied),
                lambda: millrace.read_table(missing),
                lambda: millrace.read_table(pattern),
                lambda: millrace.dask.read_csv(denied),
                lambda: millrace.write_table(pa.table({"n": [1]}), denied),
            ):
                with self.assertRaises((OSError, ValueError, NotImplementedError)) as raised:
                    fails()
                self.assertNotIn("SECRET", repr(raised.exception) + "".join(traceback.format_exception(raised.exception)))
        for url in ("ftp://me:SECRET@host/x.csv", "sftp://me:SE/C@RET@host/x.csv", "abfs://box/x.csv?sv=1&sig=SECRET", "HTTPS://SECRET@host/x.csv#SECRET"):
            self.assertRegex(repr(millrace.read_batches(url)), r"'\w+://(host|box)/x.csv'$")

    def test_a_query_does_not_hide_the_suffix_of_an_upload(self):
        def script(asked):
            while size := int(asked.rfile.readline(), 16):
                uploaded.append(asked.rfile.read(size + 2)[:size])
            asked.rfile.readline()
            asked.answer(b"")

        uploaded = []
        millrace.write_table(pa.table({"n": [1]}), f"http://{self.serve(script)}/o.jsonl.gz?sig=a/b.csv")
        self.assertEqual((gzip.decompress(b"".join(uploaded)), self.server.requests), (b'{"n":1}\n', ["POST /o.jsonl.gz?sig=a/b.csv"]))
