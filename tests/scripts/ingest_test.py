"""The ingest example, on loopback: killed, crowded, starved of descriptors and drained."""

import contextlib
import gzip
import itertools
import json
import os
import random
import resource
import socket
import ssl
import struct
import subprocess
import time
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from certificates import make_chain
from support import CommandTest


def rows_of(count):
    return [{"id": n, "amount": n % 5 - 1.5, "note": f"a\n{n}"} for n in range(count)]


def as_csv(rows):
    return ("id,amount,note\n" + "".join(f'{row["id"]},{row["amount"]},"{row["note"]}"\n' for row in rows)).encode()


def as_jsonl(rows):
    return "".join(json.dumps(row) + "\n" for row in rows).encode()


def request(name, body):
    return f"{name} {len(body)}\n".encode() + body


class Ingest(CommandTest):
    def setUp(self):
        super().setUp()
        root, self.chain, self.key = make_chain(self.folder)
        self.trust = ssl.create_default_context(cafile=root)
        self.store = self.folder / "store"
        self.store.mkdir()

    def start(self, timeout_seconds=600, descriptors=None):
        command = [os.environ["MILLRACE_EXAMPLES"] + "/ingest", self.chain, self.key, self.store, "0", str(timeout_seconds)]
        with open(self.folder / "log", "ab") as log:
            self.server = self.enterContext(subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log, text=True))
        self.addCleanup(self.server.kill)
        self.port = int(self.server.stdout.readline().rsplit(":", 1)[1])
        self.wait_until_accepting()
        if descriptors:
            resource.prlimit(self.server.pid, resource.RLIMIT_NOFILE, (self.descriptors() + descriptors,) * 2)

    def wait_until_accepting(self):
        """A listener's first accept may open a descriptor that stays, and the tests count descriptors."""
        listening = self.sockets()
        with socket.socket(socket.AF_UNIX) as admin, self.secure() as client:
            admin.connect(str(self.store / "admin.sock"))
            admin.makefile("rb").read()
            client.unwrap().close()
        self.eventually(lambda: self.sockets() == listening)

    def sockets(self):
        return sum(each.is_socket() for each in Path(f"/proc/{self.server.pid}/fd").iterdir())

    def stop(self):
        self.server.terminate()
        self.assertEqual(self.server.wait(120), 0, (self.folder / "log").read_text()[-3000:])  # A sanitizer's finding fails here.

    def plain(self):
        return socket.create_connection(("127.0.0.1", self.port), timeout=120)

    def secure(self):
        with self.plain() as plain:
            return self.trust.wrap_socket(plain, server_hostname="localhost")

    def descriptors(self):
        return len(os.listdir(f"/proc/{self.server.pid}/fd"))

    def eventually(self, holds):
        limit = time.monotonic() + 120
        while not holds():
            self.assertLess(time.monotonic(), limit)
            time.sleep(0.01)

    def check_stored(self, name, rows):
        with gzip.open(self.store / f"{name}.jsonl.gz") as lines:
            self.assertEqual([json.loads(line) for line in lines], [row for row in rows if row["amount"] > 0])

    def check_upload(self, name):
        with self.secure() as client:
            client.sendall(request(name, as_csv(rows_of(100))))
            self.assertEqual(client.recv(1000), b"ok\n")
            client.unwrap()
        self.check_stored(name, rows_of(100))

    def test_it_is_short(self):
        self.assertLess(len((Path(__file__).parents[2] / "examples/ingest.cpp").read_text().splitlines()), 80)

    def test_each_format_and_a_bad_table_on_one_connection(self):
        self.start()
        rows = rows_of(3000)
        with self.secure() as client, client.makefile("rb") as replies:
            client.sendall(request("a", as_csv(rows)) + request("bad", b"amount\nlots\n" + b"1\n" * 300_000) + request("b", as_jsonl(rows)) + request("c", gzip.compress(as_csv(rows))) + request("../d", b""))
            answers = replies.readlines()
        self.assertRegex(answers.pop(1), b'^error .*line 2.*"lots"')
        self.assertEqual(answers, [b"ok\n"] * 3)
        for name in "abc":
            self.check_stored(name, rows)
        with socket.socket(socket.AF_UNIX) as admin:
            admin.connect(str(self.store / "admin.sock"))
            self.assertIn(f"127.0.0.1:{self.port}".encode(), admin.makefile("rb").read())
        self.stop()
        self.assertEqual(sorted(os.listdir(self.store)), ["a.jsonl.gz", "b.jsonl.gz", "c.jsonl.gz"])

    def test_a_client_that_finishes_with_its_request_gets_a_closing_alert(self):
        self.start()
        incoming, outgoing = ssl.MemoryBIO(), ssl.MemoryBIO()
        client = self.trust.wrap_bio(incoming, outgoing, server_hostname="localhost")
        with self.plain() as plain:
            while not client.version():
                with contextlib.suppress(ssl.SSLWantReadError):
                    client.do_handshake()
                plain.sendall(outgoing.read())
                if not client.version():
                    incoming.write(plain.recv(100_000) or self.fail("the server has left"))
            client.write(request("a", as_csv(rows_of(5))))
            with contextlib.suppress(ssl.SSLWantReadError):
                client.unwrap()
            plain.sendall(outgoing.read())  # The request and the alert arrive together.
            with plain.makefile("rb") as rest:
                incoming.write(rest.read())
        self.assertEqual(client.read(), b"ok\n")
        with self.assertRaises(ssl.SSLZeroReturnError):
            client.read()
        self.stop()

    def test_every_acknowledged_upload_is_whole_after_a_kill(self):
        rows, chance, names, acknowledged = rows_of(2000), random.Random(17), itertools.count(), []
        bodies = [as_csv(rows), as_jsonl(rows)]

        def upload_until_killed():
            with self.secure() as client:
                for name in names:
                    client.sendall(request(name, bodies[name % 2]))
                    if client.recv(1000) != b"ok\n":
                        return
                    acknowledged.append(f"{name}.jsonl.gz")

        for _ in range(6):
            self.start()
            enough = len(acknowledged) + chance.randint(1, 4)
            with ThreadPoolExecutor(3) as clients:
                for _ in range(3):
                    clients.submit(upload_until_killed)
                try:
                    self.eventually(lambda: len(acknowledged) >= enough)
                    time.sleep(chance.random() / 100)
                finally:
                    self.server.kill()
            self.server.wait()
        stored = [name for name in os.listdir(self.store) if name.endswith(".gz") and not name.startswith(".")]
        self.assertLessEqual(set(acknowledged), set(stored))
        for name in stored:
            self.check_stored(name.split(".")[0], rows)

    def test_a_request_that_stalls_is_cut_off_and_leaves_no_file(self):
        self.start(timeout_seconds=1)
        unfinished = request("slow", as_csv(rows_of(30_000)))[:-1]
        with self.secure() as client, self.plain() as silent:
            with contextlib.suppress(ConnectionError, ssl.SSLError):  # A close with bytes unread is a reset.
                client.sendall(unfinished)
                self.assertEqual(client.recv(100), b"")
            self.assertEqual(silent.recv(100), b"")
        self.stop()
        self.assertEqual(os.listdir(self.store), [])

    def test_sigterm_lets_a_running_upload_finish(self):
        self.start()
        whole = request("late", as_csv(rows_of(100)))
        with self.secure() as client:
            client.sendall(whole[:100])
            self.server.terminate()
            self.eventually(lambda: f":{self.port:04X} 00000000:0000 0A" not in Path("/proc/net/tcp").read_text())  # It no longer listens.
            client.sendall(whole[100:])
            self.assertEqual(client.recv(100), b"ok\n")
        self.assertEqual(self.server.wait(120), 0)
        self.check_stored("late", rows_of(100))

    def test_10000_idle_and_200_slow_or_vanishing_clients_leave_nothing(self):
        hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        if 0 <= hard < 11_000:
            self.skip("this process may not have 11,000 descriptors")
        resource.setrlimit(resource.RLIMIT_NOFILE, (11_000, hard))
        self.start()
        before, idle = self.descriptors(), []
        while len(idle) < 10_000:  # In steps that fit the listener's queue.
            idle += [self.plain() for _ in range(1000)]
            self.eventually(lambda: self.descriptors() >= before + len(idle))
        whole = request("slow", as_csv(rows_of(100)))
        slow = [self.secure() for _ in range(200)]
        for turn, client in enumerate(slow):
            client.sendall(whole[: (3, 15, 500)[turn % 3]])
        self.check_upload("beside")
        for turn, client in enumerate(slow):
            if turn % 50 == 0:
                client.sendall(whole[(3, 15, 500)[turn % 3]:])
                self.assertEqual(client.recv(100), b"ok\n")
        for turn, client in enumerate(slow + idle):
            if turn % 2 == 0 or turn > 400:  # A reset in place of an orderly close.
                client.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            client.close()
        self.eventually(lambda: self.descriptors() == before)
        self.stop()
        self.assertEqual(sorted(os.listdir(self.store)), ["beside.jsonl.gz", "slow.jsonl.gz"])

    def test_it_outlasts_a_crowd_that_takes_all_its_descriptors(self):
        options = json.loads(Path(os.environ["MILLRACE_BUILD"], "meson-info/intro-buildoptions.json").read_text())
        if any(option["name"] == "b_sanitize" and "undefined" in option["value"] for option in options):
            self.skip("UBSan's check of virtual calls needs descriptors of its own")
        self.start(descriptors=50)
        before = self.descriptors()
        crowd = [self.plain() for _ in range(200)]
        self.eventually(lambda: self.descriptors() == before + 50)
        for client in crowd:
            client.close()
        with self.secure():  # It is behind the whole crowd in the queue.
            self.eventually(lambda: self.descriptors() == before + 1)
        self.check_upload("after")
        self.eventually(lambda: self.descriptors() == before)
        self.stop()


if __name__ == "__main__":
    unittest.main()
