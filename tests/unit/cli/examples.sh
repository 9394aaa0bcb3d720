#!/bin/sh
# SPDX-License-Identifier: MIT
# Each example prints what the manual says that it does, on each device.
# shellcheck source=tests/unit/cli/common.sh
. "${top_srcdir:?}/tests/unit/cli/common.sh"

cp "$top_srcdir/docs/examples/scene-file.obj" .
for device in soft sim; do
	test $device = soft || have_sim || continue
	for source in "$top_srcdir"/docs/examples/*.c; do
		name=$(basename "$source" .c)
		test "$name" != d3d12 || grep -q 'define HAVE_DIRECTX' "$top_builddir/config.h" || continue
		test "$name" != scene-file || grep -q 'define HAVE_SCENE' "$top_builddir/config.h" || continue
		prints env RTACCEL_DEVICE=$device "$top_builddir/docs/examples/$name" <"${source%.c}.txt"
	done
done
