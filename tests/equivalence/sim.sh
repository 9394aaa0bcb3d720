#!/bin/sh
# SPDX-License-Identifier: MIT
# The RTL against the reference, with and without stalls, and against the committed hashes.
#
# usage: sim.sh [TIMES]    multiplies the number of scenes
set -eu
cd "${top_builddir:?}/tests/equivalence"
times=${1:-1}

./compare -n $((20 * times)) -p 100 -r 24 sim
for round in $(seq "$times"); do
	./compare -s $((1000000 + 4 * round)) -n 4 -p 60 -r 24 "sim:stalls=$round"
done
./parity 500 sim 500

./hashes sim 0 4 >sim.hashes
head -n 4 "${top_srcdir:?}/tests/equivalence/hashes.txt" | diff - sim.hashes
