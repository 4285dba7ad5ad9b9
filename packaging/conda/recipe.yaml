# The Python package, for rattler-build. `./dev conda` builds it.
context:
  # A test holds this to the version in meson.build.
  version: 0.1.0

package:
  name: millrace
  version: ${{ version }}

source:
  path: ../..

build:
  script: >-
    ${{ PYTHON }} -m pip install . --no-deps --no-build-isolation --no-index
    -Csetup-args=-Dauto_features=enabled -Ccompile-args=-j$CPU_COUNT

requirements:
  build:
    - ${{ compiler('cxx') }}
    - ${{ stdlib('c') }}
    - ninja
    - pkg-config
  host:
    - python
    - pip
    - meson-python
    - bzip2
    - fast_float
    - isa-l
    - libboost-headers >=1.79
    - libhwy
    - liblzma-devel
    - liburing >=2.3
    - libzip
    - openssl
    - zlib
    - zstd
  run:
    - python
  # The build looks for them, but the package links neither.
  ignore_run_exports:
    from_package: [openssl, zlib]

tests:
  - script:
      - python -c "import gzip, io, millrace; assert len(millrace.read_table(io.BytesIO(gzip.compress(b'n\n1\n2\n')))) == 2"

about:
  summary: Fast, exact CSV and JSON Lines for pandas, Polars, pyarrow, DuckDB and Dask
  license: MIT
  license_file: LICENSE
