#!/bin/sh
# SPDX-License-Identifier: MIT
# usage: proofs.sh [FURTHER-BUS-WIDTH]...
# Proves the rings' pointers and the abort by induction, with the assertions in the RTL, and reaches
# their cover points so that no proof is vacuous. The rings have 12-bit pointers here, which wrap as
# the 32-bit ones do; a SAT solver's time grows too fast with their width.
set -eu

: "${top_srcdir:?}"
command -v z3 >/dev/null || exit 77
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$top_srcdir/hw/rtl"

# prove TOP [HIERARCHY-OPTION...]
prove() {
	echo "$*"
	"${YOSYS:-yosys}" -q -p "read_verilog -sv -formal -defer lib/*.sv soc/rta_ring_*.sv" \
		-p "read_verilog -sv -formal -defer soc/rta_axi_*.sv soc/rta_soc_control.sv" \
		-p "read_verilog -sv -formal -defer ../../tests/hw/proofs/steady.sv" \
		-p "read_verilog -sv -formal -defer ../../tests/soc/proofs/*.sv" \
		-p "hierarchy -top $*; proc; flatten; opt_clean; memory; opt -keepdc -fast" \
		-p "check -assert; dffunmap; write_smt2 $work/model.smt2; chformal -cover -remove" \
		-p "sat -tempinduct -prove-asserts -set-assumes -maxsteps 1 -verify"
	yosys-smtbmc -s z3 --unroll --noprogress -c -t 12 "$work/model.smt2"
}

prove ring_reader
prove ring_writer
for width in 64 "$@"; do
	prove abort -chparam DATA_BITS "$width"
done
