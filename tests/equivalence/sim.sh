#!/bin/sh
# SPDX-License-Identifier: MIT
# The RTL against the reference, with and without stalls, and against the committed hashes.
#
# usage: sim.sh [TIMES]    multiplies the number of scenes
set -eu
cd "${top_builddir:?}/tests/equivalence"
times=${1:-1}

./compare -n $((16 * times)) -p 60 -r 32 sim
for round in $(seq "$times"); do
	./compare -s $((1000000 + 3 * round)) -n 3 -p 40 -r 32 "sim:stalls=$round"
done
./parity 300 sim 300

./hashes sim 0 2 >sim.hashes
head -n 2 "${top_srcdir:?}/tests/equivalence/hashes.txt" | diff - sim.hashes
