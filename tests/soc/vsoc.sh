#!/bin/sh
# SPDX-License-Identifier: MIT
# usage: vsoc.sh [quick|all [OPTION-OF-RTACCEL-VSOC]...]
# Boots the virtual SoC once, runs in-vsoc.sh there, and checks what comes back.
"${top_builddir:?}/sim/rtaccel-vsoc" --check || exit 77
# shellcheck source=tests/unit/cli/common.sh
. "${top_srcdir:?}/tests/unit/cli/common.sh"

extent=${1-quick}
[ $# = 0 ] || shift
export AWKWARD="it's \"two
lines\" \$HOME"
status=0
echo input | "$top_builddir/sim/rtaccel-vsoc" "$@" -- \
	sh "$top_srcdir/tests/soc/in-vsoc.sh" "$extent" "$AWKWARD" '' >output 2>errors || status=$?
cat output errors
test $status = 42 || die "the status is $status"
holds output '^to standard output$'
holds errors '^to standard error$'

rtaccel render --size "$(cat size)" -o soft.png
cmp vfio.png soft.png
rtaccel replay vfio.rtacap
