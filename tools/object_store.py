"""A real S3 server on loopback, for the tests and the benchmarks. It needs seaweedfs and s3fs."""
import contextlib
import json
import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

HOST = "127.0.0.1"
BUCKET = "data"
KEY, SECRET = "dummy-key", "dummy-secret"
# With these, no client looks for real credentials, on this machine or from a metadata service.
ISOLATION = {
    "AWS_ACCESS_KEY_ID": KEY, "AWS_SECRET_ACCESS_KEY": SECRET, "AWS_DEFAULT_REGION": "us-east-1", "AWS_EC2_METADATA_DISABLED": "true",
    "AWS_CONFIG_FILE": os.devnull, "AWS_SHARED_CREDENTIALS_FILE": os.devnull, "NO_PROXY": HOST, "no_proxy": HOST,
}
_SERVICES = ("master", "volume", "filer", "s3")


def free_ports(count: int) -> list[int]:
    with contextlib.ExitStack() as held:
        return [held.enter_context(socket.create_server((HOST, 0))).getsockname()[1] for _ in range(count)]


def storage_options(port: int) -> dict[str, Any]:
    return {"endpoint_url": f"http://{HOST}:{port}", "key": KEY, "secret": SECRET}


@contextlib.contextmanager
def program(*command: object, folder: Path, port: int | None = None) -> Iterator[subprocess.Popen[bytes]]:
    """Runs a program in a folder of its own, until the block ends. With `port`, waits until it listens."""
    folder.mkdir(exist_ok=True)
    environment = {**os.environ, **ISOLATION, "HOME": str(folder), "TMPDIR": str(folder)}
    with open(folder / "log", "wb") as log, subprocess.Popen(list(map(str, command)), cwd=folder, env=environment, stdout=log, stderr=log) as child:
        try:
            deadline = time.monotonic() + 120
            while port is not None and not _listens(port):
                if child.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError(f"{command[0]} did not start:\n{(folder / 'log').read_text()[-3000:]}")
                time.sleep(0.1)
            yield child
        finally:
            child.kill()


def _listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0


@contextlib.contextmanager
def s3_server() -> Iterator[int]:
    """Gives the port of a server that has one empty bucket."""
    import s3fs

    os.environ.update(ISOLATION)
    # Left to itself it would listen on the machine's own address, and on fixed ports.
    names = [f"-{service}.port{kind}" for service in _SERVICES for kind in ("", ".grpc")]
    ports = dict(zip(names, free_ports(len(names))))
    with tempfile.TemporaryDirectory() as name, contextlib.ExitStack() as leftovers:
        folder = Path(name)
        for service in _SERVICES:  # No flag moves these sockets.
            leftovers.callback(Path(f"/tmp/seaweedfs-{service}-grpc-{ports[f'-{service}.port.grpc']}.sock").unlink, missing_ok=True)
        identity = {"name": "tests", "credentials": [{"accessKey": KEY, "secretKey": SECRET}], "actions": ["Admin", "Read", "List", "Write"]}
        (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
        settings = [
            f"-ip={HOST}", f"-ip.bind={HOST}", *(f"{flag}={port}" for flag, port in ports.items()), "-s3.port.iceberg=0",
            "-master.telemetry=false", "-master.peers=none", "-master.volumeSizeLimitMB=1024", "-volume.max=32", f"-dir={folder}",
            "-s3", f"-s3.config={folder}/s3.json", f"-s3.localSocket={folder}/s3.sock", f"-filer.localSocket={folder}/filer.sock",
        ]
        with program(Path(sys.executable).with_name("weed"), "server", *settings, folder=folder, port=ports["-s3.port"]):
            s3fs.S3FileSystem(**storage_options(ports["-s3.port"])).mkdir(BUCKET)
            yield ports["-s3.port"]
