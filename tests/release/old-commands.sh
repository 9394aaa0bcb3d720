#!/bin/sh
# SPDX-License-Identifier: MIT
# Command lines of release 1 print today what they did then.
# shellcheck source=tests/unit/cli/common.sh
. "${top_srcdir:?}/tests/unit/cli/common.sh"
old=$top_srcdir/tests/release/v1

"${PYTHON3:-false}" -c 'import PIL' || exit 77
prints sh "$old/commands.sh" "$data/cube.obj" "$data/nodes-v1.rta" <"$old/commands.txt"

# Every option that sim had, and the variable that names its module.
have_sim || exit 0
options=memory=1048576,latency=9,width=8,stalls=3,state=5,limit=100000,bad=1048575
sed -n 2,3p "$old/commands.txt" |
	prints env RTACCEL_SIM_MODULE="$top_builddir/.libs/rtaccel-sim.so" rtaccel trace \
		"$data/cube.obj" --ray 0.25,0.5,3,0,0,0,-1,inf -d "sim:$options,wave=w.vcd,wave-uploads=1"
holds w.vcd enddefinitions
