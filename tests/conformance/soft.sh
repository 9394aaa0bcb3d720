#!/bin/sh
# SPDX-License-Identifier: MIT
# The whole corpus on the soft device, as batches and through ray generation.
command -v python3 >/dev/null || exit 77
cd "${top_srcdir:?}/tests/conformance" || exit 99
export RTACCEL_DEVICE=soft
./check cases -- "${top_builddir:?}/tests/conformance/run-case" &&
	./check cases -- "$top_builddir/tests/conformance/run-case" --ray-generation
