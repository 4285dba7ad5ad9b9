"""Millrace's TLS against curl and Python's ssl, on loopback."""

import os
import random
import socket
import ssl
import subprocess
import unittest
from concurrent.futures import ThreadPoolExecutor

from certificates import make_chain
from support import CommandTest

PEER = os.environ["MILLRACE_BUILD"] + "/tests/io/tls-peer"
BODY = random.Random(1).randbytes(300_000)


class Tls(CommandTest):
    def setUp(self):
        super().setUp()
        self.root, self.chain, self.key = make_chain(self.folder)

    def start_server(self):
        server = self.enterContext(subprocess.Popen([PEER, "server", self.chain, self.key], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True))
        self.addCleanup(server.kill)
        return server, int(server.stdout.readline())

    def ask_python_server(self, host, closes=True):
        keys = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        keys.load_cert_chain(self.chain, self.key)
        self.names = []
        keys.sni_callback = lambda _connection, name, _keys: self.names.append(name)

        def reverse(listener):
            with listener.accept()[0] as plain, keys.wrap_socket(plain, server_side=True) as secure, secure.makefile("rb") as lines:
                secure.sendall(lines.read(len(BODY))[::-1])
                if closes:
                    secure.unwrap()

        with socket.create_server(("127.0.0.1", 0)) as listener, ThreadPoolExecutor(1) as thread:
            listener.settimeout(60)
            served = thread.submit(reverse, listener)
            return subprocess.run([PEER, "client", self.root, host, str(listener.getsockname()[1])], input=BODY, capture_output=True, timeout=60), served

    def test_curl_as_the_client(self):
        for version in ("1.2", "1.3"):
            server, port = self.start_server()
            command = ["curl", "-sS", "--noproxy", "*", "-m", "60", "--cacert", self.root, "--tls-max", version, "--data-binary", "@-", f"https://127.0.0.1:{port}"]
            self.assertEqual(subprocess.check_output(command, input=BODY), BODY)
            self.assertEqual(server.wait(60), 0)

    def test_python_as_a_client_that_cuts_its_request(self):
        server, port = self.start_server()
        with ssl.create_default_context(cafile=self.root).wrap_socket(socket.create_connection(("127.0.0.1", port), 60), server_hostname="localhost") as secure:
            secure.sendall(b"POST / HTTP/1.0\r\nContent-Length: 9\r\n\r\nhalf")
        self.assertIn("cut without its closing alert", server.communicate(timeout=60)[1])

    def test_python_as_the_server(self):
        done, served = self.ask_python_server("localhost")
        served.result()
        self.assertEqual((done.stderr, done.stdout, self.names), (b"", BODY[::-1], ["localhost"]))

    def test_python_as_a_server_that_cuts_its_answer(self):
        self.assertIn(b"cut without its closing alert", self.ask_python_server("127.0.0.1", closes=False)[0].stderr)
        self.assertEqual(self.names, [None])

    def test_python_as_a_server_of_another_name(self):
        done, served = self.ask_python_server("other.test")
        self.assertIn(b'not for the host name "other.test"', done.stderr)
        self.assertIn("ALERT", str(served.exception()))


if __name__ == "__main__":
    unittest.main()
