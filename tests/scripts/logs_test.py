"""Access logs, logfmt and fixed-width records through the command, with lines that a real nginx has written."""
import base64
import gzip
import os
import shutil
import socket
import subprocess
import sys
import time
import unittest
from datetime import datetime, timezone

from support import COMMAND, RUNNER, CommandTest

NGINX = shutil.which("nginx", path=os.pathsep.join([os.environ["PATH"], "/usr/sbin"]))
CONFIGURATION = """
daemon off; master_process off; pid {folder}/pid; error_log {folder}/errors;
events {{}}
http {{
    access_log {folder}/access.log combined;
    {temporary_paths}
    server {{ listen 127.0.0.1:{port}; return 200 "served"; }}
}}
"""
LINE = b'192.0.2.7 - ann [10/Mar/2024:13:55:36 -0700] "GET /a?q=\\"x\\" HTTP/1.1" 200 512 "-" "probe/1.0 (x; y)"\n'
ROW = {"client": "192.0.2.7", "ident": None, "user": "ann", "time": "2024-03-10T20:55:36Z", "request": 'GET /a?q="x" HTTP/1.1',
       "status": 200, "bytes": 512, "referer": None, "agent": "probe/1.0 (x; y)"}


def send(port: int, request: bytes) -> None:
    for attempts_left in range(300, -1, -1):
        try:
            with socket.create_connection(("127.0.0.1", port), timeout=30) as connection:
                connection.sendall(request)
                while connection.recv(4096):
                    pass
                return
        except ConnectionRefusedError:
            if attempts_left == 0:
                raise
            time.sleep(0.1)


class Logs(CommandTest):
    def logged_by_nginx(self, requests: list[bytes]):
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        paths = " ".join(f"{kind}_temp_path {self.folder};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
        configuration = self.file(CONFIGURATION.format(folder=self.folder, port=port, temporary_paths=paths), "nginx.conf")
        # A zone other than UTC, so that the offset matters.
        with subprocess.Popen([NGINX, "-e", self.folder / "errors", "-c", configuration], env={**os.environ, "TZ": "XXX-5:30"}) as server:
            try:
                for request in requests:
                    send(port, request)
            finally:
                server.terminate()
        return self.folder / "access.log"

    def test_the_lines_of_a_real_nginx_read_as_the_requests_were_sent(self):
        if NGINX is None:
            self.skip("nginx is not installed")
        request, referer, agent, user = 'GET /café?q="東京"\\n HTTP/1.0', 'http://x/" "y', 'say "hi" \\ größer\\', 'zoë "z" lee'
        secret = base64.b64encode(f"{user}:secret".encode()).decode()
        start = int(time.time())
        log = self.logged_by_nginx([
            f"{request}\r\nReferer: {referer}\r\nUser-Agent: {agent}\r\nAuthorization: Basic {secret}\r\n\r\n".encode(),
            b"GET /caf\xe9 HTTP/1.0\r\n\r\n",
            b"\x16\x03\x01\xfc\r\n\r\n",
        ])
        rows = self.printed("rows", "--pattern", "combined", log)
        for row in rows:
            logged = datetime.strptime(row.pop("time"), "%Y-%m-%dT%H:%M:%SZ").replace(tzinfo=timezone.utc).timestamp()
            self.assertTrue(start - 1 <= logged <= time.time())
        self.assertEqual(rows[0], {"client": "127.0.0.1", "ident": None, "user": user, "request": request, "status": 200,
                                   "bytes": len("served"), "referer": referer, "agent": agent})
        self.assertEqual([(row["request"], row["status"], row["agent"]) for row in rows[1:]],
                         [("GET /caf\\xE9 HTTP/1.0", 200, None), ("\x16\x03\x01\\xFC", 400, None)])

    def test_a_cut_line_costs_only_itself(self):
        done = self.run_command("rows", "--pattern", "combined", self.file(LINE + LINE[:60] + b"\n" + LINE), status=1)
        self.assertRegex(done.messages, "line 2.*--on-error skip")
        self.assertEqual(self.printed("rows", "--pattern", "combined", "--on-error", "skip", "-", stdin=LINE + LINE[:60] + b"\n" + LINE), [ROW, ROW])

    def test_fixed_widths_count_characters_in_any_encoding(self):
        text = "  12Zoë     2.5\n1300Harold14.25\n"
        for encoding in ("utf-8", "cp1252", "utf-16"):
            rows = self.printed("rows", "--pattern", "{id:4}{name:6}{kg:5}", "--encoding", encoding, self.file(text.encode(encoding)))
            self.assertEqual(rows, [{"id": 12, "name": "Zoë", "kg": 2.5}, {"id": 1300, "name": "Harold", "kg": 14.25}])

    def test_a_late_key_of_logfmt_is_found_before_anything_is_printed(self):
        path = self.file("msg=a\n" * 11_000 + 'msg="b c" at=2024-03-01T10:00:00Z\n')
        rows = self.printed("rows", "--format", "logfmt", path)
        self.assertEqual((rows[0], rows[-1]), ({"msg": "a", "at": None}, {"msg": "b c", "at": "2024-03-01T10:00:00Z"}))

    def test_a_plan_keeps_the_format_and_the_pattern(self):
        for flags, text, row in (["--pattern", "combined"], LINE, ROW), (["--format", "logfmt"], b"n=1 s=x\n", {"n": 1, "s": "x"}):
            plan = self.file(self.run_command("inspect", *flags, self.file(text)).stdout, "plan.json")
            self.assertEqual(self.printed("rows", "--plan", plan, self.file(text * 2)), [row, row])

    @unittest.skipIf(RUNNER, "the cross builds have no inflaters")
    def test_rotated_logs_read_as_one_table(self):
        paths = [self.file(LINE, "access.log"), self.file(gzip.compress(LINE * 2), "access.log.2.gz"), self.file(b"", "access.log.1")]
        self.assertEqual(self.printed("rows", "--pattern", "combined", *paths), [ROW] * 3)

    @unittest.skipIf(RUNNER, "too many runs for an emulator")
    def test_the_public_cases_pass(self):
        done = subprocess.run([sys.executable, "-B", self.shared("check.py"), *COMMAND, "logs"], capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stdout)


unittest.main()
