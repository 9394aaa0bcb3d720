# SPDX-License-Identifier: MIT
# Sums up the ECP5 cells in the output of Yosys's "stat", and fails if a limit that is set is passed.

function report(name, used, most, detail) {
	printf "%-12s %6d%s%s\n", name, used, most ? " of at most " most : "", detail
	if (most && used > most)
		failed = 1
}

NF == 2 { cells[$1] = $2; cells[$2] = $1 } # newer versions put the count first

END {
	# A carry cell takes two LUTs. A 16x4 RAM takes four, and its write port two more.
	logic = cells["LUT4"]
	carry = 2 * cells["CCU2C"]
	ram = 6 * cells["TRELLIS_DPR16X4"]
	report("LUT4", logic + carry + ram, most_luts,
	       sprintf(" (logic %d, carry %d, RAM %d)", logic, carry, ram))
	report("multipliers", cells["MULT18X18D"], most_multipliers)
	report("block RAMs", cells["DP16KD"] + cells["PDPW16KD"], most_block_rams)
	report("flip-flops", cells["TRELLIS_FF"])
	exit failed || !logic
}
