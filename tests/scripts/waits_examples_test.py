"""examples/pooled_client.cpp and examples/event_hub.cpp, against peers on loopback."""
import os
import signal
import socket
import socketserver
import subprocess
import threading
import time
import unittest
from pathlib import Path

from support import CommandTest

EXAMPLES = Path(os.environ["MILLRACE_EXAMPLES"])


class Shouter(socketserver.StreamRequestHandler):
    """Answers a line in capitals. It ignores "silent", and hangs up on "flaky" twice and on "broken" always."""

    def handle(self):
        self.server.connections.append(self)
        for line in self.rfile:
            self.server.requests.append(line)
            if line == b"broken\n" or (line == b"flaky\n" and self.server.requests.count(line) < 3):
                return
            if line != b"silent\n":
                self.wfile.write(line.upper())


class PooledClient(CommandTest):
    def ask(self, requests, rate=10_000, timeout=60):
        with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Shouter) as self.server:
            self.server.connections, self.server.requests = [], []
            threading.Thread(target=self.server.serve_forever, args=[0.01]).start()
            try:
                command = [EXAMPLES / "pooled_client", *map(str, (self.server.server_address[1], rate, timeout)), *requests]
                return subprocess.run(command, stdout=subprocess.PIPE, text=True, timeout=120).stdout.splitlines()
            finally:
                self.server.shutdown()

    def test_requests_share_four_connections_and_keep_to_the_rate(self):
        requests = [f"request {number}" for number in range(40)]
        began = time.monotonic()
        self.assertEqual(self.ask(requests, rate=200), [each.upper() for each in requests])
        self.assertGreaterEqual(time.monotonic() - began, 40 / 200)
        self.assertLessEqual(len(self.server.connections), 4)

    def test_a_request_is_tried_three_times(self):
        self.assertEqual(self.ask(["flaky", "broken", "fine"]), ["FLAKY", "failed: the server hung up", "FINE"])
        self.assertEqual(self.server.requests.count(b"broken\n"), 3)

    def test_a_request_without_an_answer_ends_at_its_deadline(self):
        self.assertEqual(self.ask(["silent"], timeout=0.1), ["failed: the task did not end within its time limit"])


class EventHub(CommandTest):
    def start(self, batch_size, linger):
        self.log = self.folder / "events.log"
        command = [EXAMPLES / "event_hub", self.log, "0", str(batch_size), str(linger)]
        self.hub = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
        self.addCleanup(self.hub.communicate)
        self.addCleanup(self.hub.kill)
        self.port = int(self.hub.stdout.readline().rpartition(":")[2])

    def connect(self):
        peer = socket.create_connection(("127.0.0.1", self.port), timeout=60)
        self.addCleanup(peer.close)
        return peer

    def subscribe(self):
        peer = self.connect()
        peer.sendall(b"subscribe\n")
        lines = peer.makefile("rb")
        self.addCleanup(lines.close)
        self.assertEqual(lines.readline(), b"subscribed\n")
        return lines

    def test_a_batch_that_is_not_full_is_passed_on_after_its_time(self):
        self.start(batch_size=1000, linger=0.02)
        subscribers = [self.subscribe(), self.subscribe()]
        self.connect().sendall(b"alone\n")
        self.assertEqual([each.readline() for each in subscribers], [b"alone\n"] * 2)

    def test_a_stop_lets_idle_clients_go_and_writes_the_last_batch(self):
        self.start(batch_size=2, linger=3600)
        subscriber, idle, publisher = self.subscribe(), self.connect(), self.connect()
        publisher.sendall(b"one\ntwo\nthree\n")
        publisher.shutdown(socket.SHUT_WR)
        self.assertEqual(publisher.recv(1), b"")
        self.assertEqual([subscriber.readline(), subscriber.readline()], [b"one\n", b"two\n"])
        self.hub.send_signal(signal.SIGTERM)
        self.assertEqual((self.hub.wait(60), self.hub.stderr.read(), idle.recv(1)), (0, "", b""))
        self.assertEqual(self.log.read_bytes(), b"one\ntwo\nthree\n")

    def test_a_subscriber_that_does_not_read_holds_nobody_back_and_learns_what_it_missed(self):
        self.start(batch_size=1, linger=0)
        slow, quick, publisher = self.subscribe(), self.subscribe(), self.connect()
        events = [b"%d %s\n" % (number, b"x" * 60_000) for number in range(400)]
        for event in events:
            publisher.sendall(event)
            self.assertEqual(quick.readline(), event)
        position = missed = 0
        while position < len(events):
            line = slow.readline()
            gap = int(line.split()[1]) if line.startswith(b"missed") else 0
            self.assertTrue(gap or line == events[position])
            position, missed = position + (gap or 1), missed + gap
        self.assertGreater(missed, 0)


if __name__ == "__main__":
    unittest.main()
