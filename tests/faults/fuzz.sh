#!/bin/sh
# usage: fuzz.sh [SECONDS]
# Runs each fuzz target that was built: under libFuzzer for that long, or else briefly.
set -eu
tests=${top_srcdir:?}/tests
seconds=${1-}

fuzz() {
	program=${top_builddir:?}/tests/faults/fuzz-$1
	shift
	[ -x "$program" ] || return 0
	echo "$program"
	if [ -z "$seconds" ]; then
		"$program" "$@"
		return
	fi
	mkdir -p "$program.corpus"
	[ $# = 0 ] || cp -f "$@" "$program.corpus"
	"$program" "$program.corpus" -max_total_time="$seconds" -timeout=60 -verbosity=0 \
		-print_final_stats=1 -print_funcs=0
}

fuzz descriptors
fuzz serialized "$tests"/unit/accel/saved/*
fuzz commands "$tests/faults/two-triangles.commands"
fuzz captures "$tests/soc/capture-v1.rtacap"
fuzz points "$tests/faults/octahedron.points"
fuzz link
samples=$tests/unit/scene/samples
fuzz mesh-files "$tests/unit/cli/cube.obj" "$tests/unit/cli/nodes-v1.rta" "$samples"/*.rta \
	"$samples"/*.gl* "$samples"/*.model "$samples"/*.off
gzipped=$top_builddir/tests/faults/rays.csv.gz
gzip -n <"$samples/rays.csv" >"$gzipped"
fuzz ray-files "$samples"/rays.* "$gzipped"
