#!/bin/sh
# SPDX-License-Identifier: MIT
# rtaccel replay and the Verilog bench, on good, wrong and damaged captures.
command -v python3 >/dev/null && command -v iverilog >/dev/null || exit 77
# shellcheck source=tests/unit/cli/common.sh
. "${top_srcdir:?}/tests/unit/cli/common.sh"

sample=$top_srcdir/tests/soc/capture-v1.rtacap

# flip FROM TO OFFSET [mend]: changes a bit, and may then put the checksums right.
flip() {
	python3 - "$@" <<'PYTHON'
import struct, sys, zlib
data = bytearray(open(sys.argv[1], "rb").read())
data[int(sys.argv[3])] ^= 1
if sys.argv[4:]:
    struct.pack_into("<I", data, 24, zlib.crc32(data[32:]))
    struct.pack_into("<I", data, 28, zlib.crc32(data[:28]))
open(sys.argv[2], "wb").write(data)
PYTHON
}

RTACCEL_CAPTURE=picture rtaccel render --size 8x8 -o captured.png
rtaccel render --size 8x8 -o plain.png
cmp captured.png plain.png
rtaccel replay picture
RTACCEL_CAPTURE=good rtaccel trace "$data/cube.obj" --ray 0,0,9,0,0,0,1,inf --ray 0,0,9,0,0,0,-1,inf
rtaccel replay good --json >report
holds report '"rays": 2'
flip good wrong -28 mend
flip good damaged -28
refuses 1 "damaged: the capture is damaged" rtaccel replay damaged
refuses 1 "not a capture" rtaccel replay plain.png
refuses 2 "name a capture" rtaccel replay
refuses 1 "ray 1 (" rtaccel replay wrong
! rtaccel replay wrong --reduce reduced || die "a difference is no failure"
refuses 1 "ray 0 (" rtaccel replay reduced
rtaccel replay good --reduce nothing
test ! -e nothing

(cd "$top_srcdir/hw/rtl" && iverilog -g2012 -s rta_replay -o "$work/bench" -c rtaccel.f \
	../bench/rta_replay.sv 2>&1) | grep -v sorry: || :

# bench CAPTURE STATUS PATTERN
bench() {
	status=0
	vvp -n bench "+capture=$1" >printed || status=$?
	holds printed "$3"
	test $status = "$2" || die "$1: status $status"
}

bench "$sample" 0 '^PASS: 1[0-9] commands'
bench reduced 1 'at byte 0 of its result'
bench damaged 1 'the capture is damaged'
head -c 100 good >short
bench short 1 'cut short'
