# What each ./dev command needs, by its name in Debian, and how to get it.

build_packages=(g++ meson ninja-build pkg-config ccache python3 liburing-dev libfast-float-dev libhwy-dev
    libisal-dev libzstd-dev liblzma-dev libbz2-dev libzip-dev libssl-dev libcli11-dev libfmt-dev)
test_packages=(catch2 libsimdjson-dev curl openssl cmake git xz-utils zstd bzip2 tabix gdb libcurl4-openssl-dev
    logrotate nginx-light)
bench_packages=(libtbb-dev libfccp-dev)
clang_packages=(clang-19 libclang-rt-19-dev llvm-19 clang-tidy-19 clang-format-19 python3-dev)
lint_packages=(flake8)
windows_packages=(g++-mingw-w64-x86-64-posix wine wine64 lld-19 llvm-19)
arm_packages=(g++-aarch64-linux-gnu qemu-user)

# From conda-forge.
wheel_packages=(pip meson-python auditwheel patchelf)
python_packages=(python=3.11 polars pyarrow python-duckdb dask distributed pandas mypy s3fs seaweedfs "${wheel_packages[@]}")

cache=${XDG_CACHE_HOME:-$HOME/.cache}/millrace
as_root=()
[ "$(id -u)" -eq 0 ] || as_root=(sudo)

# Shows a command's output only if it fails.
quietly() {
    local output
    output=$("$@" 2>&1) || { printf '%s\n' "$output" >&2 && return 1; }
}

# conda NAME PACKAGE...: makes an environment from conda-forge, once, and sets `prefix` to it.
conda() {
    prefix=$cache/$1
    shift
    [ "$(cat "$prefix/.made-from" 2>/dev/null)" != "$*" ] || return 0
    if command -v micromamba >/dev/null && quietly micromamba create -y -p "$prefix" --override-channels -c conda-forge "$@"; then
        echo "$*" >"$prefix/.made-from"
    else
        echo "SKIPPED: this needs micromamba, and these packages from conda-forge: $*"
        return 1
    fi
}

installed() { [ "$(dpkg-query -W -f '${db:Status-Status}' "$1" 2>/dev/null)" = installed ]; }

update_lists() { quietly "${as_root[@]}" apt-get update || true; } # One broken repository need not stop the others.

# need PACKAGE...: installs those that are missing. It fails rather than remove anything.
need() {
    if ! command -v apt-get >/dev/null; then
        echo "This system has no apt. Install what matches these Debian packages: $*" >&2
        return
    fi
    local missing=()
    for package in "$@"; do installed "$package" || missing+=("$package"); done
    [ ${#missing[@]} -ne 0 ] || return 0
    echo "Installing ${missing[*]}" >&2
    update_lists
    quietly "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y --no-remove --no-install-recommends "${missing[@]}"
}

# The version of the Boost under an include folder, as in 108100; zero if there is none.
boost_version() { sed -n 's/^#define BOOST_VERSION //p' "$1/boost/version.hpp" 2>/dev/null || echo 0; }

# Gets the headers of Boost 1.79 or newer, and sets `boost_headers` to their include folder.
need_boost() {
    local oldest=107900 package=libboost-dev
    boost_headers=${boost_headers:-/usr/include}
    [ "$(boost_version "$boost_headers")" -lt $oldest ] || return 0
    command -v apt-get >/dev/null || { need "libboost-dev (1.79 or newer)" && return; }

    local unpacked=$cache/boost/usr/include
    if [ "$(boost_version "$unpacked")" -lt $oldest ]; then
        update_lists
        # Debian 12's default is 1.74, and it has a newer one under a name of its own.
        dpkg --compare-versions "$(apt-cache policy $package | sed -n 's/ *Candidate: //p')" ge 1.79 || package=libboost1.81-dev
        [ "$(boost_version "$boost_headers")" -ne 0 ] || { need $package && return; }

        # Two versions cannot both be installed, and other programs may need the one that is.
        mkdir -p "$cache/boost"
        (cd "$cache/boost" && quietly apt-get download $package && dpkg-deb -x ./*.deb . && rm ./*.deb)
        echo "The installed Boost is too old, and stays. To build without ./dev, export CPLUS_INCLUDE_PATH=$unpacked" >&2
    fi
    boost_headers=$unpacked
    export CPLUS_INCLUDE_PATH=$unpacked${CPLUS_INCLUDE_PATH:+:$CPLUS_INCLUDE_PATH}
}

# need_to_build [PACKAGE...]: gets what the library needs, and these too.
need_to_build() {
    need "${build_packages[@]}" "$@"
    need_boost
}
