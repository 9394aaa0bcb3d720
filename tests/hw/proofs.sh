#!/bin/sh
# SPDX-License-Identifier: MIT
# Proves the library cells and the stream handshakes by induction, and reaches their cover points so
# that no proof is vacuous. A "hierconn" wire in proofs/ taps the signal of that name in the design.
set -eu

: "${top_srcdir:?}"
command -v z3 >/dev/null || exit 77
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$top_srcdir/hw/rtl"

# prove TOP [HIERARCHY-OPTION...]
prove() {
	echo "$*"
	"${YOSYS:-yosys}" -q -p "read_verilog -sv -defer core/rta_abi_pkg.sv lib/*.sv" \
		-p "read_verilog -sv -defer core/rta_reader.sv core/rta_writer.sv core/rta_hit_sink.sv" \
		-p "read_verilog -sv -defer link/rta_link_pkg.sv link/rta_link_outbox.sv" \
		-p "read_verilog -sv -formal -defer ../../tests/hw/proofs/*.sv" \
		-p "hierarchy -top $*; proc; memory_collect; memory_map; flatten" \
		-p "simplemap t:\$dff t:\$mux; splitnets; opt_clean" \
		-p "check -assert; dffunmap; write_smt2 $work/model.smt2"
	for mode in "-t 3" "-i -t 3" "-c -t 12"; do
		# shellcheck disable=SC2086
		yosys-smtbmc -s z3 --unroll --noprogress $mode "$work/model.smt2"
	done
}

prove skid
prove fifo -chparam BLOCK_RAM 0
prove fifo -chparam BLOCK_RAM 1
prove arbiter -chparam PORTS 2
prove arbiter -chparam PORTS 5
prove hit_sink
prove reader
prove writer
prove outbox
