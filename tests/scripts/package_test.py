"""The README's program, and one in C, build outside the checkout, in each way that Millrace can be consumed."""
import gzip
import os
import re
import shlex
import shutil
import subprocess
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from support import CommandTest

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = re.search(r"```cpp\n(.*?)```", (ROOT / "README.md").read_text(), re.S)[1]
VERSION = re.search(r"version: '(.*)'", (ROOT / "meson.build").read_text())[1]
C_PROGRAM = re.search(r"```c\n(.*?)```", (ROOT / "docs/c.md").read_text(), re.S)[1]
# With the flags of build/, and at the same depth, ccache has every object.
AS_BUILT = ["-Dwerror=true"] if os.environ.get("CI") else []
LAYER_PROGRAMS = {
    "runtime": """#include <millrace/runtime.hpp>
#include <cstdio>
namespace mr = millrace;
mr::task<void> send_later(mr::channel<int>& numbers) {
    co_await mr::sleep_for(std::chrono::milliseconds{1});
    co_await numbers.send(42);
}
int main() {
    mr::channel<int> numbers{1};
    mr::executor executor;
    const auto sender = executor.spawn(send_later(numbers));
    std::printf("%d", *executor.block_on(numbers.receive()));
}
""",
    "io": """#include <millrace/io.hpp>
#include <cstdio>
namespace mr = millrace;
mr::task<void> echo() {
    const mr::tcp_listener listener{"127.0.0.1", 0};
    const mr::tcp_stream client = co_await mr::tcp_stream::connect("127.0.0.1", listener.port());
    const mr::tcp_stream server = co_await listener.accept();
    co_await client.write_all("42\\n");
    mr::buffered_reader lines{server};
    const auto line = co_await lines.read_line();
    std::printf("%s", std::string{*line}.c_str());
}
int main() {
    mr::context context;
    context.block_on(echo());
}
""",
}
QUICKLY = ["-Doptimization=0"]


class Package(CommandTest):
    def sh(self, *command, cwd=None, **variables):
        environment = {**os.environ, "CCACHE_BASEDIR": str(self.folder), **variables}
        done = subprocess.run(list(map(str, command)), cwd=cwd or self.folder, env=environment, capture_output=True, text=True, timeout=1200)
        self.assertEqual(done.returncode, 0, done.stdout[-3000:] + done.stderr[-3000:])
        return done.stdout

    def setUp(self):
        super().setUp()
        self.file(PROGRAM, "trips.cpp")
        self.file(C_PROGRAM, "fares.c")
        (self.folder / "build/sample").mkdir(parents=True)
        self.file('fare,distance,note\n1.5,12.5,"a\nb"\n2.25,3.5,c\n', "build/sample/trips.csv")
        self.file("fare,distance,note\n4.5,0.5,d\n8.5,10.5,e\n", "build/sample/vans.csv")

    def check_cpp_program(self, program, **variables):
        self.sh(program, **variables)
        written = self.folder / "build/long.csv.gz"
        self.assertEqual(gzip.decompress(written.read_bytes()), b'fare,distance,note\n1.5,12.5,"a\nb"\n8.5,10.5,e\n')
        written.unlink()

    def check_c_program(self, program, **variables):
        self.assertEqual(self.sh(program, **variables), "3.75\n")

    def install(self, build):
        """Gives the prefix, which is not the one that the build was set up for, and the library folder."""
        self.sh("meson", "install", "-C", build, "--no-rebuild", "--destdir", self.folder / "root")
        return self.folder / "root/usr/local", next(self.folder.glob("root/**/millrace-runtime.pc")).parents[1]

    def flags(self, prefix, libraries, package):
        for description in libraries.glob("pkgconfig/*.pc"):  # Only our own prefix has moved.
            description.write_text(description.read_text().replace("prefix=/usr/local", f"prefix={prefix}"))
        return shlex.split(self.sh("pkg-config", "--cflags", "--libs", package, PKG_CONFIG_PATH=str(libraries / "pkgconfig")))

    def build_with_cmake(self, prefix, language, source, target):
        self.file(f"""cmake_minimum_required(VERSION 3.20)
project(program {language})
find_package(millrace {VERSION} REQUIRED)
add_executable(program {source})
target_link_libraries(program millrace::{target})
""", "CMakeLists.txt")
        folder = f"by-cmake-{language}-{target}"
        self.sh("cmake", "-G", "Ninja", "-B", folder, f"-DCMAKE_PREFIX_PATH={prefix}")
        self.sh("cmake", "--build", folder)
        return f"{folder}/program"

    def check_layer(self, prefix, libraries, layer):
        """Gives the libraries that pkg-config names for it."""
        source = self.file(LAYER_PROGRAMS[layer], f"{layer}.cpp")
        flags = self.flags(prefix, libraries, f"millrace-{layer}")
        self.sh("g++", "-std=c++20", source, *flags, "-o", "program")
        for program in ("./program", self.build_with_cmake(prefix, "CXX", source.name, layer)):
            self.assertEqual(self.sh(program, LD_LIBRARY_PATH=str(libraries)), "42")
        return {flag[2:] for flag in flags if flag.startswith("-l")} - {"stdc++", "m"}

    def check_installation(self, prefix, libraries):
        found = {"LD_LIBRARY_PATH": str(libraries)}
        self.assertIn(VERSION, self.sh(prefix / "bin/millrace", "--version", **found))
        self.assertEqual(self.check_layer(prefix, libraries, "runtime"), {"millrace-runtime"})
        self.assertLessEqual(self.check_layer(prefix, libraries, "io"), {"millrace-runtime", "millrace-io", "uring", "ssl", "crypto"})
        flags = self.flags(prefix, libraries, "millrace")
        for language, source, compiler, check in (
            ("CXX", "trips.cpp", ["g++", "-std=c++20"], self.check_cpp_program),
            ("C", "fares.c", ["gcc", "-std=c11", "-Wall", "-Wextra", "-Werror"], self.check_c_program),
        ):
            self.sh(*compiler, source, *flags, "-o", "program")
            check("./program", **found)
            check(self.build_with_cmake(prefix, language, source, "millrace"), **found)

    def repository(self):
        """The working tree as a commit of its own."""
        copy = self.folder / "repository"
        shutil.copytree(ROOT, copy, ignore=shutil.ignore_patterns(".git", "build", "build-*", "__pycache__"))
        for command in ("init -b main", "add .", "-c user.name=test -c user.email=test@localhost commit -m test"):
            self.sh("git", *command.split(), cwd=copy)
        return copy

    def test_static_installation_through_pkg_config_and_cmake(self):
        self.check_installation(*self.install(ROOT / "build"))

    def test_the_runtime_alone_needs_no_package(self):
        self.sh("meson", "setup", "runtime-only", ROOT, "-Dlayers=runtime", *QUICKLY, PKG_CONFIG_LIBDIR=str(self.folder), CMAKE="/none")
        self.sh("ninja", "-C", "runtime-only")
        prefix, libraries = self.install("runtime-only")
        self.assertEqual(self.check_layer(prefix, libraries, "runtime"), {"millrace-runtime"})
        self.assertEqual([path.name for path in libraries.glob("lib*")], ["libmillrace-runtime.a"])
        self.assertFalse((prefix / "include/millrace/parse").exists())

    def test_each_example_builds_against_an_installation(self):
        flags = self.flags(*self.install(ROOT / "build"), "millrace")
        examples = sorted(shutil.copytree(ROOT / "examples", self.folder / "examples").glob("*.cpp"))
        self.assertGreater(len(examples), 4)
        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            list(pool.map(lambda source: self.sh("g++", "-std=c++20", source, *flags, "-o", source.with_suffix("")), examples))

    def test_each_installed_header_compiles_alone(self):
        include = self.install(ROOT / "build")[0] / "include"
        headers = [path for path in include.rglob("*.h*") if "detail" not in path.parts]
        self.assertGreater(len(headers), 30)

        def compile_alone(path):
            language = ["gcc", "-xc", "-std=c11"] if path.suffix == ".h" else ["g++", "-xc++", "-std=c++20"]
            source = self.file(f"#include <{path.relative_to(include)}>\n", "-".join(path.relative_to(include).parts) + ".txt")
            self.sh("ccache", *language, "-Wall", "-Wextra", "-Werror", "-c", f"-I{include}", source, "-o", source.with_suffix(".o"))

        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            list(pool.map(compile_alone, headers))

    def test_subproject_from_a_git_url(self):
        (self.folder / "subprojects").mkdir()
        wrap = f"[wrap-git]\nurl = {self.repository().as_uri()}\nrevision = main\n[provide]\ndependency_names = millrace\n"
        self.file(wrap, "subprojects/millrace.wrap")
        self.file("""project('trips', 'cpp', default_options: ['cpp_std=c++20'])
executable('trips', 'trips.cpp', dependencies: dependency('millrace'))
""", "meson.build")
        self.sh("meson", "setup", "by-meson", "--force-fallback-for=millrace", *QUICKLY)
        self.sh("ninja", "-C", "by-meson")
        self.check_cpp_program("by-meson/trips")
        self.assertNotRegex(self.sh("ninja", "-C", "by-meson", "-t", "targets", "all"), "millrace/(tests|bench|examples)")

    def test_shared_installation_from_the_tarball(self):
        self.sh("meson", "setup", "for-dist", self.repository())
        self.sh("meson", "dist", "-C", "for-dist", "--no-tests")
        self.sh("tar", "xf", f"for-dist/meson-dist/millrace-{VERSION}.tar.xz")
        sources = self.folder / f"millrace-{VERSION}"
        self.sh("meson", "setup", "build", "-Ddefault_library=shared", *AS_BUILT, cwd=sources)
        self.sh("ninja", "-C", sources / "build", CCACHE_BASEDIR=str(sources))
        prefix, libraries = self.install(sources / "build")
        self.check_installation(prefix, libraries)
        self.assertNotRegex(self.sh("nm", "-DC", "--defined-only", *libraries.glob("libmillrace*.so")), " T (boost|hwy|fast_float)::")


unittest.main()
