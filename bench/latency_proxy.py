"""Passes HTTP from one loopback port to another, and holds each request back: latency_proxy.py PORT SERVER_PORT MILLISECONDS"""
import contextlib
import fcntl
import os
import socket
import sys
import threading
import time

HOST = "127.0.0.1"
PIECE_BYTES = 1 << 20


def pass_requests(client: socket.socket, server: socket.socket, delay: float) -> None:
    with contextlib.suppress(OSError):
        while data := client.recv(PIECE_BYTES):
            if data.startswith((b"GET ", b"HEAD ")):
                time.sleep(delay)
            server.sendall(data)
        server.shutdown(socket.SHUT_RDWR)


def pass_replies(server: socket.socket, client: socket.socket) -> None:
    """Inside the kernel, so that the proxy takes little of the processor from the contenders."""
    out, into = os.pipe()
    with contextlib.suppress(OSError):
        fcntl.fcntl(into, fcntl.F_SETPIPE_SZ, PIECE_BYTES)
    with contextlib.suppress(OSError), open(out, "rb"), open(into, "wb"):
        while count := os.splice(server.fileno(), into, PIECE_BYTES):
            while count:
                count -= os.splice(out, client.fileno(), count)
        client.shutdown(socket.SHUT_RDWR)


def serve(client: socket.socket, server_port: int, delay: float) -> None:
    with client, socket.create_connection((HOST, server_port)) as server:
        for each in (client, server):
            each.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        replies = threading.Thread(target=pass_replies, args=(server, client), daemon=True)
        replies.start()
        pass_requests(client, server, delay)
        replies.join()


def main(port: int, server_port: int, milliseconds: int) -> None:
    with socket.create_server((HOST, port), backlog=256) as listener:
        while True:
            threading.Thread(target=serve, args=(listener.accept()[0], server_port, milliseconds / 1000), daemon=True).start()


main(*map(int, sys.argv[1:]))
