#!/bin/sh
# SPDX-License-Identifier: MIT
# The tests of sheets.h, with the layer on.
exec "${top_builddir:?}/driver/vulkan/rtaccel-vulkan" -- "$top_builddir/tests/vulkan/sheets"
