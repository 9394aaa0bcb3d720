#!/bin/sh
# SPDX-License-Identifier: MIT
# Runs the tests beside this file, which write scene and ray files and give them to the command.
set -eu
[ -n "${PYTHON3-}" ] || exit 77
exec "$PYTHON3" -B -m unittest discover -s "${top_srcdir:?}/tests/unit/scene"
