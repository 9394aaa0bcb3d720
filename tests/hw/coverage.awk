# SPDX-License-Identifier: MIT
# Lists the lines that an lcov file shows as never run, and fails below "least" per cent.
BEGIN { FS = "[:,]" }
$1 == "SF" { file = $2 }
$1 == "DA" && $3 { run++ }
$1 == "DA" && !$3 { missed++; print file ":" $2 ": never ran" }
END {
	printf "RTL line coverage: %.1f%% of %d lines\n", 100 * run / (run + missed), run + missed
	exit 100 * run < least * (run + missed)
}
