"""Throwaway PostgreSQL and MariaDB servers that listen only on a Unix socket, and the dumps that they write."""
import contextlib
import os
import pwd
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

# Neither server runs as root.
USER = "nobody" if os.geteuid() == 0 else None


def program(name):
    folders = [os.environ["PATH"], "/usr/sbin", *map(str, sorted(Path("/usr/lib/postgresql").glob("*/bin")))]
    return shutil.which(name, path=os.pathsep.join(folders))


def run(name, *arguments, text=""):
    done = subprocess.run([program(name), *map(str, arguments)], input=text.encode(), capture_output=True, user=USER, cwd="/", timeout=120)
    if done.returncode != 0:
        raise RuntimeError(f"{name}: {done.stderr.decode()}")
    return done.stdout


@contextlib.contextmanager
def server_folder():
    with tempfile.TemporaryDirectory() as folder:
        if USER:
            os.chown(folder, pwd.getpwnam(USER).pw_uid, -1)
        yield Path(folder)


@contextlib.contextmanager
def serving(name, arguments, ask):
    """Runs the server, from when it answers `ask`."""
    with subprocess.Popen([program(name), *map(str, arguments)], user=USER, cwd="/", stderr=subprocess.DEVNULL) as server:
        try:
            for attempts_left in range(300, -1, -1):
                try:
                    ask("SELECT 1")
                    break
                except RuntimeError:
                    if attempts_left == 0 or server.poll() is not None:
                        raise
                    time.sleep(0.2)
            yield
        finally:
            server.terminate()


def values_of(rows, text_literal):
    """Texts go in as hexadecimal, so that no escaping of ours is involved."""
    def literal(value):
        return "NULL" if value is None else text_literal.format(value.encode().hex()) if isinstance(value, str) else repr(value)
    return ",".join("(" + ",".join(map(literal, row)) + ")" for row in rows)


def postgres_dumps(rows):
    """By name: the table (id, first, price, last) in each form."""
    with server_folder() as folder:
        def ask(sql):
            return run("psql", "-qX", "-v", "ON_ERROR_STOP=1", "-h", folder, "-U", "owner", "postgres", text=sql)
        run("initdb", "--no-sync", "--no-locale", "-E", "UTF8", "-U", "owner", folder / "data")
        with serving("postgres", ["-F", "-D", folder / "data", "-k", folder, "-h", ""], ask):
            values = values_of(rows, "convert_from(decode('{}', 'hex'), 'UTF8')")
            ask(f"CREATE TABLE t (id bigint, first text, price float8, last text); INSERT INTO t VALUES {values}")
            ask("CREATE INDEX by_id ON t (id); CLUSTER t USING by_id")  # Rows go wherever there is room.
            run("pg_dump", "-h", folder, "-U", "owner", "-Fd", "-Z0", "-f", folder / "dump", "postgres")
            return {
                "postgres": ask("COPY t TO STDOUT"),
                "postgres-header": ask("COPY t TO STDOUT (HEADER, DELIMITER '|')"),
                "postgres-pg_dump": next((folder / "dump").glob("[0-9]*.dat")).read_bytes(),
            }


def mariadb_dumps(rows):
    with server_folder() as folder:
        def ask(sql):
            return run("mariadb", "--no-defaults", "-S", folder / "socket", text=sql)
        (folder / "data").mkdir()
        shutil.chown(folder / "data", USER or os.geteuid())
        arguments = ["--no-defaults", "--skip-networking", "--skip-grant-tables", "--skip-innodb", "--default-storage-engine=MyISAM",
                     f"--datadir={folder / 'data'}", f"--socket={folder / 'socket'}"]
        forms = {"mysql": "", "mysql-enclosed": "FIELDS TERMINATED BY ',' OPTIONALLY ENCLOSED BY '\"'"}
        with serving("mariadbd", arguments, ask):
            values = values_of(rows, "x'{}'")
            ask("CREATE DATABASE d CHARACTER SET utf8mb4; CREATE TABLE d.t (id bigint, first text, price double, last text);"
                f"INSERT INTO d.t VALUES {values}")
            for name, clauses in forms.items():
                ask(f"SELECT * FROM d.t INTO OUTFILE '{folder / name}' {clauses}")
            return {name: (folder / name).read_bytes() for name in forms}
