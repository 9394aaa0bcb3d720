#!/bin/sh
# SPDX-License-Identifier: MIT
# Each software kernel against the reference, on one thread and on several.
#
# usage: soft.sh [TIMES]    multiplies the number of scenes
set -eu
cd "${top_builddir:?}/tests/equivalence"
times=${1:-1}
one="soft:isa=portable,threads=1 soft:isa=avx2,threads=1 soft:isa=avx512,threads=1
	soft:isa=neon,threads=1"
several=$(echo "$one" | sed 's/threads=1/threads=3/g')

# shellcheck disable=SC2086 # the lists are split on purpose
{
	./compare -n $((150 * times)) -p 100 -r 40 $one
	# Enough rays, and then enough primitives, for threads to share the work.
	./compare -s 1000000 -n $((6 * times)) -p 40 -r 3000 $several
	./compare -s 2000000 -n $((3 * times)) -p 30000 -r 8 $several
}
./parity 20000
