#!/bin/sh
# SPDX-License-Identifier: MIT
# What no simulation by clock edges can show of the ULX3S design: its pins' directions and delays.
set -eu

: "${top_srcdir:?}"
cd "$top_srcdir/hw/boards/ulx3s"

fail() {
	echo "FAIL: $1"
	exit 1
}

port_on() {
	sed -n "s/^LOCATE COMP \"\(.*\)\" SITE \"$1\";/\1/p" ulx3s.lpf
}

# By the maker's constraint files, these balls lead to different pins of the ESP32 in different
# revisions, so that no level is safe to drive. The first three have been its GPIO0 or its EN.
for ball in L2 F1 J5 N4 K5 L1 N3 E9 E6; do
	case $(port_on $ball) in
	*_o | *_o\[* | *_io | *_io\[*) fail "ball $ball is driven" ;;
	esac
done
for ball in L2 F1 J5; do
	grep -F "IOBUF PORT \"$(port_on $ball)\"" ulx3s.lpf | grep -q PULLMODE=UP ||
		fail "ball $ball is not pulled up"
done

# delayed TOP PINS LEAST MOST: so many input registers, each behind a delay of so many steps.
delayed() {
	"${YOSYS:-yosys}" -q -w tri-state -p 'read_verilog -lib +/ecp5/cells_bb.v' \
		-p 'read_verilog -sv -lib ../../../sim/vboard/cells/?FS1P3BX.sv ../../../sim/vboard/cells/BB.sv' \
		-p 'read_verilog -sv -defer rta_ulx3s_pkg.sv ../../rtl/lib/*.sv' \
		-p "read_verilog -sv -defer rta_ecp5_*.sv rta_sdram*.sv $1.sv; hierarchy -top $1; proc; flatten" \
		-p "opt_clean -purge; select -assert-count $2 t:IFS1P3BX" \
		-p "select -assert-count $2 t:IFS1P3BX %ci2:+[D,Z] r:DEL_VALUE>=$3 %i r:DEL_VALUE<=$4 %i" ||
		fail "the input delays of $1 are outside the budget in docs/board.md"
}

# 59 steps is the ECP5's zero-hold setting.
delayed rta_ulx3s_host 10 59 127
delayed rta_ulx3s_memory 16 40 100
