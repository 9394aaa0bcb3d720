#!/bin/sh
# SPDX-License-Identifier: MIT
# The corpus through the virtual board: all of it on the FIFO link, and a part on the UART.
command -v python3 >/dev/null || exit 77
cd "${top_srcdir:?}/tests/conformance" || exit 99
export RTACCEL_DEVICE=usb ASAN_OPTIONS="verify_asan_link_order=0:${ASAN_OPTIONS-}"

# check_on LINK [OPTION]...
check_on() {
	link=$1
	shift
	"${top_builddir:?}/sim/rtaccel-vboard" --link "$link" -- \
		./check cases "$@" -- "$top_builddir/tests/conformance/run-case"
}

check_on fifo && check_on uart --only opaque-one-triangle --only anyhit-accept-first
