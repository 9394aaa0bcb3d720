#!/bin/sh
# SPDX-License-Identifier: MIT
# Programs of release 1, compiled against its headers, print on today's library what they did then.
# v1/ holds that release's headers and examples as they were, and calls.c for the functions that
# those leave out. Never edit them.
# shellcheck source=tests/unit/cli/common.sh
. "${top_srcdir:?}/tests/unit/cli/common.sh"
old=$top_srcdir/tests/release/v1

# shellcheck disable=SC2086 # CC and the flags are lists of words.
for source in "$old"/*.c; do
	flags=
	case $source in
	*/d3d12.c) flags=$(pkg-config --cflags DirectX-Headers) || continue ;;
	esac
	"$top_builddir/libtool" --quiet --tag=CC --mode=link $CC $CFLAGS $flags -I"$old" -o program \
		"$source" "$top_builddir/librtaccel.la" -no-install -lm
	# A binary of that release asks for each function in this version.
	if nm -D program | grep ' rta_' | grep -v '@RTACCEL_1$'; then
		exit 1
	fi
	for device in soft sim; do
		test $device = soft || have_sim || continue
		prints env RTACCEL_DEVICE=$device ./program <"${source%.c}.txt"
	done
done
