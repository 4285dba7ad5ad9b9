# The ./dev commands that check the code.

run_suites() {
    meson test -C "$root/$1" --no-rebuild --print-errorlogs --num-processes "$(nproc)"
    python3 "$root/tools/tally.py" "$root/$1"
}

build_and_test() {
    compile "$1"
    run_suites "$1"
}

# Wine's server ends a few seconds after its last client, and drops any that connects just then. So one server stays
# for all the suites. Its services must not inherit a test's output, for whose end meson would wait.
start_wine() {
    wineserver --wait
    trap 'wineserver --kill; wineserver --wait' EXIT
    wineserver --persistent </dev/null &>/dev/null
    wineboot </dev/null &>/dev/null
}

sanitized() {
    need_to_build "${test_packages[@]}" "${clang_packages[@]}"
    CXX="ccache clang++-19" configure "build-$1" -Dtests=true -Dassertions=true -Dexamples=true -Dwerror=true -Db_sanitize="$2" -Db_lundef=false \
        -Doptimization=1 -Dcpp_args="-gline-tables-only -fno-sanitize-recover=all"
    build_and_test "build-$1"
}

# The portable libraries are header-only, but their folder also holds this machine's C library.
cross() {
    local headers=$root/build-$1/headers
    mkdir -p "$headers"
    for name in CLI catch2 fast_float fmt hwy; do ln -sfn "/usr/include/$name" "$headers/$name"; done
    ln -sfn "$boost_headers/boost" "$headers/boost"
    printf "[constants]\nheaders = '%s'\n" "$headers" >"$headers/where.ini"
    configure "build-$1" --cross-file="$headers/where.ini" --cross-file="$root/tools/$1.ini" -Dtests=true -Dassertions=true -Dwerror=true -Doptimization=1
    compile "build-$1"
}

newest() {
    need_to_build "${test_packages[@]}"
    conda newest gxx meson ninja pkg-config liburing libboost-headers fast_float libhwy 'catch2>=3' isa-l zstd cli11 fmt \
        liblzma-devel bzip2 zlib libzip openssl simdjson || return 0
    export PATH=$prefix/bin:$PATH PKG_CONFIG_LIBDIR=$prefix/lib/pkgconfig:$prefix/share/pkgconfig
    CXX="ccache g++" CPPFLAGS="-isystem $prefix/include" LDFLAGS="-L$prefix/lib -Wl,-rpath,$prefix/lib" \
        configure build-newest -Dtests=true -Dassertions=true -Dexamples=true -D{gzip,zstd,xz,bzip2,zip}=enabled -Doptimization=1
    build_and_test build-newest
}

# script NAME COMMAND...: runs tests that meson does not, and keeps their output for the tally.
script() {
    local folder=$root/build-$1
    shift
    mkdir -p "$folder"
    MILLRACE=$root/build/cli/millrace MILLRACE_SHARED=$root/../shared "$@" 2>&1 | tee "$folder/script.log"
}

# The tests run on the wheel that users get.
test_python() {
    conda python "${python_packages[@]}" || return 0
    make_wheel "$root/build-python"
    local site=$root/build-python/site wheels=("$root"/build-python/dist/*.whl)
    rm -rf "$site"
    quietly "$prefix/bin/python" -m pip install --no-deps --no-index --target "$site" "${wheels[0]}"
    MILLRACE_WHEEL=${wheels[0]} PYTHONPATH=$site:$root/tests/scripts:$root/tools PATH=$PATH:$prefix/bin \
        script python "$prefix/bin/python" -m unittest discover -s "$root/tests/python" -p '*_test.py' "$@"
}

run_tests() {
    case ${1:-} in
    "")
        need_to_build "${test_packages[@]}"
        build -Dtests=true -Dassertions=true -Dexamples=true
        build_and_test build
        ;;
    asan) sanitized asan address,undefined ;;
    tsan) sanitized tsan thread ;;
    windows)
        need_to_build "${test_packages[@]}" "${windows_packages[@]}"
        export WINEPREFIX=$root/build-windows/wine WINEDEBUG=-all WINEDLLOVERRIDES="mscoree=;mshtml=" LC_ALL=C.UTF-8
        mkdir -p "$WINEPREFIX"
        quietly wineboot --init
        # GNU ld 2.40 takes minutes for each unoptimised test, and mingw's g++ ignores -fuse-ld. It looks here first.
        mkdir -p "$root/build-windows/headers"
        ln -sf "$root/tools/lld_as_collect2.sh" "$root/build-windows/headers/collect2"
        cross windows
        start_wine
        run_suites build-windows
        ;;
    arm)
        need_to_build "${test_packages[@]}" "${arm_packages[@]}"
        cross arm
        run_suites build-arm
        ;;
    newest) newest ;;
    package)
        need_to_build "${test_packages[@]}"
        build && compile build cli/millrace
        script package python3 "$root/tests/scripts/package_test.py"
        ;;
    python) test_python "${@:2}" ;;
    debian13) in_fresh_debian trixie "${@:2}" ;;
    *) usage >&2 && exit 2 ;;
    esac
}

sources() { (cd "$root" && find runtime io parse cli python examples bench tests \( -name '*.[ch]pp' -o -name '*.[ch]' \) -printf "$root/%p\n"); }

lint() {
    need_to_build "${test_packages[@]}" "${bench_packages[@]}" "${clang_packages[@]}" "${lint_packages[@]}"
    (cd "$root" && flake8)
    sources | xargs -d '\n' clang-format-19 --dry-run --Werror
    build -Dtests=true -Dassertions=true -Dexamples=true -Dbench=true -Dwerror=true
    compile build
    CXX=clang++-19 configure build-lint -Dtests=true -Dexamples=true -Dbench=true -Dpython=true -Dfuzz=true
    python3 "$root/tools/tidy.py" "$root/build-lint"
}

fuzz() {
    need_to_build "${test_packages[@]}" "${clang_packages[@]}"
    CXX="ccache clang++-19" configure build-fuzz -Dtests=true -Dassertions=true -Dfuzz=true -Db_sanitize=address,undefined -Db_lundef=false \
        -Dbuildtype=plain -Dcpp_args="-O1 -gline-tables-only -fno-sanitize-recover=all -fsanitize=fuzzer-no-link"
    compile build-fuzz tests/fuzzer
    cd "$root/build-fuzz" || return
    local failed=()
    for name in ${2:-$(ls "$root/tests/fuzz/corpus")}; do
        mkdir -p "corpus/$name"
        MILLRACE_FUZZ_TARGET=$name tests/fuzzer -max_total_time="${1:-600}" -max_len=2000 -timeout=20 -verbosity=0 -print_funcs=0 -print_final_stats=1 \
            -artifact_prefix="$PWD/$name-" "corpus/$name" "$root/tests/fuzz/corpus/$name" || failed+=("$name")
    done
    [ ${#failed[@]} -eq 0 ] || { echo "FAILED: ${failed[*]}; the inputs are in build-fuzz/" >&2 && return 1; }
}

soak() {
    need_to_build "${test_packages[@]}"
    build -Dtests=true -Dassertions=true
    compile build tests/soak
    exec "$root/build/tests/soak" "${1:-600}"
}
