#!/usr/bin/env bash
# Takes the place of the program through which g++ calls its linker. lld lacks one flag that meson gives.
flags=()
for flag in "$@"; do [ "$flag" = --allow-shlib-undefined ] || flags+=("$flag"); done
exec ld.lld-19 "${flags[@]}"
