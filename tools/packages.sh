# What each ./dev command needs, by its name in Debian 12, and how to get it.

build_packages=(g++ meson ninja-build pkg-config ccache python3 liburing-dev libboost1.81-dev libfast-float-dev libhwy-dev
    libisal-dev libzstd-dev liblzma-dev libbz2-dev libzip-dev libssl-dev libsimdjson-dev libcli11-dev libfmt-dev)
test_packages=(catch2 curl cmake git xz-utils zstd bzip2 tabix gdb libcurl4-openssl-dev)
bench_packages=(libtbb-dev libfccp-dev)
clang_packages=(clang-19 libclang-rt-19-dev llvm-19 clang-tidy-19 clang-format-19 python3-dev)
windows_packages=(g++-mingw-w64-x86-64-posix wine wine64)
arm_packages=(g++-aarch64-linux-gnu qemu-user)

# Shows a command's output only if it fails.
quietly() {
    local output
    output=$("$@" 2>&1) || { printf '%s\n' "$output" >&2 && return 1; }
}

# conda NAME PACKAGE...: makes an environment from conda-forge, once, and sets `prefix` to it.
conda() {
    prefix=${XDG_CACHE_HOME:-$HOME/.cache}/millrace/$1
    shift
    [ "$(cat "$prefix/.made-from" 2>/dev/null)" != "$*" ] || return 0
    if command -v micromamba >/dev/null && quietly micromamba create -y -p "$prefix" -c conda-forge "$@"; then
        echo "$*" >"$prefix/.made-from"
    else
        echo "SKIPPED: this needs micromamba, and these packages from conda-forge: $*"
        return 1
    fi
}

need() {
    if ! command -v apt-get >/dev/null; then
        echo "This system has no apt. Install what matches these Debian 12 packages: $*" >&2
        return
    fi
    local missing=() as_root=()
    for package in "$@"; do
        [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] || missing+=("$package")
    done
    [ ${#missing[@]} -ne 0 ] || return 0
    [ "$(id -u)" -eq 0 ] || as_root=(sudo)
    echo "Installing ${missing[*]}" >&2
    quietly "${as_root[@]}" apt-get update || true # One broken repository need not stop the others.
    quietly "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends "${missing[@]}"
}
