"""The HTTP example, on loopback, driven by curl and by clients that misbehave."""

import gzip
import json
import os
import socket
import struct
import subprocess
import time
import unittest
from concurrent.futures import ThreadPoolExecutor

from support import CommandTest

ROWS = 200_000
TABLE = "n,text\n" + "".join(f'{n},"a\n{n}"\n' for n in range(ROWS))
HEAD = b"POST / HTTP/1.1\r\nContent-Length: 99999999\r\n\r\n"


class Service(CommandTest):
    def start(self, stall_seconds=60):
        self.server = subprocess.Popen([os.environ["MILLRACE_EXAMPLES"] + "/http_service", "0", "127.0.0.1", str(stall_seconds)], stdout=subprocess.PIPE, text=True)
        self.addCleanup(self.stop)
        self.port = int(self.server.stdout.readline().rsplit(":", 1)[1])

    def stop(self):
        with self.server:
            self.server.terminate()
            try:
                self.assertEqual(self.server.wait(60), 0)  # A sanitizer's finding, a leak too, fails here.
            finally:
                self.server.kill()

    def upload(self, path, *flags):
        command = ["curl", "-sS", "--noproxy", "*", "-m", "120", "-w", "%{http_code}", *flags, "--data-binary", f"@{path}", f"http://127.0.0.1:{self.port}"]
        body, status = subprocess.check_output(command, text=True).rsplit("\n", 1)
        return int(status), json.loads(body)

    def check_upload(self, path, *flags):
        status, answer = self.upload(path, *flags)
        self.assertEqual((status, answer["rows"], answer["columns"][0]["sum"]), (200, ROWS, sum(range(ROWS))))

    def abort_upload(self, turn):
        with socket.create_connection(("127.0.0.1", self.port), timeout=60) as client:
            client.sendall((HEAD + TABLE[:300_000].encode())[: (10, 100, 5000, 300_000)[turn % 4]])
            if turn % 3 == 0:  # A reset in place of an orderly close.
                client.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))

    def descriptors(self):
        return len(os.listdir(f"/proc/{self.server.pid}/fd"))

    def test_plain_chunked_and_compressed_uploads(self):
        self.start()
        self.check_upload(self.file(TABLE))
        self.check_upload(self.file(TABLE), "-H", "Transfer-Encoding: chunked")
        self.check_upload(self.file(gzip.compress(TABLE.encode())))
        self.assertEqual(self.upload(self.file("")), (200, {"rows": 0, "columns": []}))

    def test_bad_input_gets_its_line_and_cause(self):
        self.start()
        status, answer = self.upload(self.file("n,text\n1,a\n<b>,b\n" + TABLE * 4), "-H", "Schema: n:int64")
        self.assertEqual((status, answer["line"]), (400, 3))
        self.assertIn('"<b>" is not an int64', answer["error"])

    def test_the_counters_are_served_for_prometheus(self):
        self.start()
        self.check_upload(self.file(TABLE))
        text = subprocess.check_output(["curl", "-sSf", "--noproxy", "*", "-m", "60", f"http://127.0.0.1:{self.port}/metrics"], text=True)
        values = {name: float(value) for name, value in (line.split() for line in text.splitlines() if not line.startswith("#"))}
        for name in values:
            self.assertIn(f"# TYPE {name} {'counter' if name.endswith('_total') else 'gauge'}\n", text)
        self.assertGreater(values["millrace_read_bytes_total"], len(TABLE))
        self.assertGreater(values["millrace_written_bytes_total"], 100)
        self.assertGreaterEqual(values["millrace_live_jobs"], 2)
        self.assertIn(values["millrace_operations_in_flight"], range(1, 10))

    def test_a_stalled_client_is_cut_off(self):
        self.start(stall_seconds=1)
        with socket.create_connection(("127.0.0.1", self.port), timeout=60) as client:
            client.sendall(HEAD + b"a,b\n1,2\n")
            self.assertIn(b" 408 ", client.recv(100))

    def test_50_uploads_at_once_and_1000_aborted_ones_leave_nothing(self):
        self.start()
        path = self.file(TABLE)
        self.check_upload(path)  # The first accept opens a descriptor that stays.
        before = self.descriptors()
        with ThreadPoolExecutor(50) as clients:
            list(clients.map(self.check_upload, [path] * 50))
            list(clients.map(self.abort_upload, range(1000)))
        self.check_upload(path)
        limit = time.monotonic() + 120
        while self.descriptors() > before and time.monotonic() < limit:
            time.sleep(0.05)
        self.assertLessEqual(self.descriptors(), before)


if __name__ == "__main__":
    unittest.main()
