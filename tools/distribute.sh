# Building the Python package for others to install.

# make_wheel FOLDER: with the conda environment at `prefix`, leaves one self-contained wheel in FOLDER/dist.
make_wheel() {
    local folder=$1
    need_to_build
    rm -rf "$folder/dist" "$folder/linked"
    # The meson, the flags and the depth of the folder are those of build/, so ccache has its objects.
    PATH=$PATH:$prefix/bin quietly "$prefix/bin/python" -m pip wheel --no-build-isolation --no-deps --no-index \
        -Cbuild-dir="$folder" -Csetup-args={-Db_ndebug=false,-Dauto_features=enabled} ${CI:+-Csetup-args=-Dwerror=true} -Ccompile-args="-j$(nproc)" \
        --wheel-dir "$folder/linked" "$root"
    PATH=$prefix/bin:$PATH quietly auditwheel repair --strip --wheel-dir "$folder/dist" "$folder"/linked/*.whl
    quietly "$prefix/bin/python" "$root/tools/add_licenses.py" "$folder"/dist/*.whl
}

wheel() {
    conda "wheel-${1:-3.11}" "python=${1:-3.11}" "${wheel_packages[@]}"
    # A build folder remembers its Python. ccache makes a new one cheap.
    rm -rf "$root/build-wheel"
    make_wheel "$root/build-wheel"
    ls "$root"/build-wheel/dist/*.whl
}

conda_package() {
    conda recipe rattler-build
    CPU_COUNT=$(nproc) "$prefix/bin/rattler-build" build --recipe "$root/packaging/conda/recipe.yaml" --channel conda-forge \
        --output-dir "$root/build-conda"
}
