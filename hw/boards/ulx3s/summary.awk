# SPDX-License-Identifier: MIT
# Prints the use of the FPGA and each clock's routed Fmax, from nextpnr's log.

BEGIN {
	resources["TRELLIS_COMB:"] = "LUT4"
	resources["TRELLIS_FF:"] = "Flip-flops"
	resources["MULT18X18D:"] = "Multipliers"
	resources["DP16KD:"] = "Block RAMs"
}

$2 in resources {
	sub("/", " ")
	printf "%-12s %6d of %d\n", resources[$2], $3, $4
}

/Routing complete|Router[12] time/ { routed = 1 }

routed && /Max frequency for clock/ && match($0, /[a-z]+_clk/) {
	clocks[substr($0, RSTART, RLENGTH)] = sprintf("%6.2f MHz, needs %g", $7, $(NF - 1))
}

END {
	split("core_clk sdram_clk ft_clk", names)
	for (i = 1; i in names; i++) {
		if (!(names[i] in clocks)) {
			print "nextpnr did not time " names[i] >"/dev/stderr"
			exit 1
		}
		printf "%-12s %s\n", names[i], clocks[names[i]]
	}
}
