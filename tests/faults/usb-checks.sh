# SPDX-License-Identifier: MIT
# shellcheck shell=sh
# What the tests under the virtual board share.
: "${top_builddir:?}"
export client="$top_builddir/tests/faults/usb-client"
export ASAN_OPTIONS="verify_asan_link_order=0:${ASAN_OPTIONS-}"
output=$(mktemp)
trap 'rm -f "$output"' EXIT

fail() {
	echo "FAIL: $1"
	exit 1
}

# on_board OPTIONS SCRIPT: the script must succeed within a bounded time.
on_board() {
	echo "== $1: $2"
	status=0
	# shellcheck disable=SC2086
	timeout 300 "$top_builddir/sim/rtaccel-vboard" --report $1 -- sh -ec "$2" >"$output" 2>&1 ||
		status=$?
	cat "$output"
	[ $status = 0 ] || fail "exit status $status"
}

# said PATTERN...: about the last run.
said() {
	for pattern; do
		grep -q -- "$pattern" "$output" || fail "nothing matches \"$pattern\""
	done
}

# These two print a line of a script.
succeeds() {
	echo "\"\$client\" $*;"
}

# ends_with STATUS DEVICE SCENARIO
ends_with() {
	echo "status=0; \"\$client\" $2 $3 || status=\$?; test \$status = $1;"
}
