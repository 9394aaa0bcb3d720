#!/bin/sh
# SPDX-License-Identifier: MIT
# Each software kernel gives the committed hashes, in every floating-point mode of the caller.
#
# usage: hashes.sh [EMULATOR...]
set -eu
cd "${top_builddir:?}/tests/equivalence"

for isa in portable avx2 avx512 neon; do
	for mode in 0 1 2 3; do
		status=0
		"$@" ./hashes "soft:isa=$isa,memory=268435456" $mode >soft.hashes || status=$?
		if [ $status = 77 ] && [ $isa != portable ]; then
			continue 2
		fi
		[ $status = 0 ]
		diff "${top_srcdir:?}/tests/equivalence/hashes.txt" soft.hashes
	done
	echo "$isa: the committed hashes, in every mode"
done
