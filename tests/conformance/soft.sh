#!/bin/sh
# SPDX-License-Identifier: MIT
# The whole corpus on the soft device.
command -v python3 >/dev/null || exit 77
cd "${top_srcdir:?}/tests/conformance" || exit 99
RTACCEL_DEVICE=soft exec ./check cases -- "${top_builddir:?}/tests/conformance/run-case"
