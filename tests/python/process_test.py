"""Ctrl-C, forks and the end of the program, each in a program of its own."""
import os
import signal
import subprocess
import sys

from samples import PackageTest, numbers

# Each is interrupted on a pipe that stays open, so one that does not see the signal never ends.
READS = {
    "read_table": "millrace.read_table(path)",
    "a file object": "with open(path, 'rb') as file: millrace.read_table(file)",
    "iteration": "for batch in millrace.read_batches(path): pass",
    "asyncio": "import asyncio; asyncio.run(millrace.read_table_async(path))",
    "pyarrow": "import pyarrow; pyarrow.table(millrace.read_batches(path))",
    "Polars": "import polars; polars.DataFrame(millrace.read_batches(path))",
    "DuckDB": "import duckdb; rows = millrace.read_batches(path); duckdb.sql('select sum(n) from rows').fetchall()",
}

FORKS = """
import os, signal, sys, threading, millrace
path = sys.argv[1]
def read():
    with open(path, "rb") as file:
        return len(millrace.read_table([path, file], encoding="cp932", chunk_bytes=512))
def keep_reading():
    while True:
        read()
threading.Thread(target=keep_reading, daemon=True).start()
table, started = millrace.read_table(path), iter(millrace.read_batches(path, chunk_bytes=512))
next(started)
for _ in range(int(sys.argv[2])):
    if (child := os.fork()) == 0:
        signal.alarm(60)
        try:
            next(started)
        except ValueError as refusal:
            os._exit(0 if "before a fork" in str(refusal) and read() == 2 * sum(map(len, table)) else 1)
        os._exit(2)
    assert os.waitpid(child, 0)[1] == 0
print(sum(map(len, started)) > 0)
"""

AFTER_MAIN = """
import sys, threading, millrace
def read():
    threading.main_thread().join()
    print(len(millrace.read_table([open(sys.argv[1], "rb") for _ in range(20)])))
threading.Thread(target=read).start()
"""

# The writer's thread is inside Python when the program ends, and wants the GIL back while an object is destroyed.
WRITES_AT_EXIT = """
import os, sys, threading, time, millrace
inside = threading.Event()
def progress(_):
    while threading.current_thread().name != "writer":
        inside.set()
        time.sleep(0.001)
class Lingers:
    def __del__(self, sleep=time.sleep):
        sleep(0.1)
sys.lingers = Lingers()
rows = millrace.read_batches(sys.argv[1], chunk_bytes=4096, on_progress=progress)
threading.Thread(target=millrace.write_table, args=(rows, os.devnull), name="writer", daemon=True).start()
inside.wait()
"""


class Process(PackageTest):
    def start(self, program, *arguments):
        child = self.enterContext(subprocess.Popen([sys.executable, "-c", program, *arguments], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True))
        self.addCleanup(child.kill)
        return child

    def test_ctrl_c_ends_a_read_of_a_stalled_pipe(self):
        for name, statement in READS.items():
            with self.subTest(name):
                os.mkfifo(path := self.folder / name)
                child = self.start(f"import signal, sys, millrace\nsignal.signal(signal.SIGINT, signal.default_int_handler)\npath = sys.argv[1]\n{statement}", path)
                with open(path, "wb") as feeder:
                    feeder.write(numbers(400_000))  # Far more than the pipe holds, so the consumer is at work.
                    feeder.flush()
                    child.send_signal(signal.SIGINT)
                    self.assertRegex(child.communicate(timeout=60)[1], "KeyboardInterrupt|the read was interrupted")

    def test_a_pipe_that_has_no_writer_can_be_left(self):
        os.mkfifo(path := self.folder / "pipe")
        program = "import signal, sys, millrace\nsignal.signal(signal.SIGALRM, signal.default_int_handler)\nsignal.setitimer(signal.ITIMER_REAL, 0.1)\nmillrace.read_table(sys.argv[1])"
        self.assertRegex(self.start(program, path).communicate(timeout=60)[1], "KeyboardInterrupt")

    def test_children_forked_during_a_read_can_read_and_the_program_ends_cleanly(self):
        child = self.start(FORKS, self.file(numbers(1000)), os.environ.get("MILLRACE_FORKS", "200"))
        said, complaints = child.communicate(timeout=600)
        self.assertEqual((said, child.returncode), ("True\n", 0), complaints)

    def test_a_reader_goes_to_pyarrow_after_a_subinterpreter_has_existed(self):
        module = "_interpreters" if sys.version_info >= (3, 13) else "_xxsubinterpreters"
        program = f"import {module} as sub, millrace, pyarrow, sys; sub.destroy(sub.create()); print(len(pyarrow.table(millrace.read_batches(sys.argv[1]))))"
        self.assertEqual(subprocess.check_output([sys.executable, "-c", program, self.file(numbers(3))], timeout=60), b"3\n")

    def test_reading_a_local_file_loads_no_heavy_module(self):
        program = "import millrace, sys; millrace.read_table(sys.argv[1]); print(*{'asyncio', 'fsspec', 'inspect', 'pyarrow', 'ssl'} & set(sys.modules))"
        self.assertEqual(subprocess.check_output([sys.executable, "-c", program, self.file(numbers(3))], timeout=60), b"\n")

    def test_a_thread_reads_several_files_after_the_main_one_has_ended(self):
        said, complaints = self.start(AFTER_MAIN, self.file(numbers(3))).communicate(timeout=60)
        self.assertEqual(said, "60\n", complaints)

    def test_the_program_ends_cleanly_while_a_daemon_thread_writes(self):
        child = self.start(WRITES_AT_EXIT, self.file(numbers(50_000)))
        self.assertEqual((child.communicate(timeout=60)[1], child.returncode), ("", 0))
