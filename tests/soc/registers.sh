#!/bin/sh
# SPDX-License-Identifier: MIT
# The C header, the RTL's constants and the manual's tables are what their description gives.
python3 -c 'import tomllib' || exit 77
exec python3 "${top_srcdir:?}/hw/registers.py" --check
