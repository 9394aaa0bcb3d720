#!/bin/sh
# SPDX-License-Identifier: MIT
# Checks rta_abi_pkg against the C headers: Verilator works out every constant and the place of
# every field, and the C compiler asserts that they are its own.
set -eu

: "${top_srcdir:?}"
package=$top_srcdir/hw/rtl/core/rta_abi_pkg.sv
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# A constant for each fact, named after the C macro that checks it and that macro's arguments.
awk '
	function fact(name, value) { printf "localparam longint %s = 64\047(%s);\n", name, value }
	BEGIN { print "module facts; import rta_abi_pkg::*;" }
	{ sub(/ *\/\/.*/, "") }
	$1 == "localparam" { sub(/ *=.*/, ""); fact("VALUE_X_" $NF, $NF) }
	$1 == "typedef" { inside = 1; count = 0; next }
	inside && $1 != "}" { sub(/;/, ""); fields[++count] = $NF; next }
	inside {
		inside = 0
		type = $2
		sub(/_t;/, "", type)
		print type "_t " type ";"
		offset = "0"
		for (; count; count--) {
			name = fields[count]
			sub(/^(instance|primitive)_index$/, substr(name, 1, length(name) - 6), name)
			sub(/^completion_type$/, "type", name)
			fact("OFFSET_X_" type "_X_" name, offset)
			offset = offset " + $bits(" type "." fields[count] ")"
		}
		fact("BITS_X_" type, offset)
	}
	END { print "endmodule" }
' "$package" >"$work/facts.sv"

"${VERILATOR:-verilator}" --xml-only -Wno-lint --xml-output "$work/facts.xml" --Mdir "$work" \
	--top-module facts "$package" "$work/facts.sv"

{
	cat "$top_srcdir/tests/hw/abi-facts.h"
	echo 'int main(void) {'
	sed -nE '/<var .* name="[A-Z]+_X_/ { N; s/.* name="([A-Z]+)_X_([^"]*)".*\n.*s?h([0-9a-f]+)".*/\1(\2, 0x\3);/; s/_X_/, /; p; }' \
		"$work/facts.xml"
	echo 'return report(); }'
} >"$work/check.c"

${CC:-cc} -w -I"$top_srcdir/driver/include" -o "$work/check" "$work/check.c"
"$work/check"
