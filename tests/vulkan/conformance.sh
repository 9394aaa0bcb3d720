#!/bin/sh
# SPDX-License-Identifier: MIT
# The whole corpus through the layer, as a pipeline and as ray queries. On sim, soft verifies it.
set -eu
corpus=${top_srcdir:?}/tests/conformance
answers=$(mktemp -d)
trap 'rm -rf "$answers"' EXIT

run() {
	for way in pipeline query; do
		rm -f "$answers"/*
		env "$@" "${top_builddir:?}/driver/vulkan/rtaccel-vulkan" -- \
			"$top_builddir/tests/vulkan/run-cases" $way "$answers" "$corpus"/cases/*.json
		# shellcheck disable=SC2016 # The inner shell expands these.
		"$corpus/check" "$corpus/cases" -- sh -c 'exec cat "$0/${1##*/}"' "$answers"
	done
}

run RTACCEL_DEVICE=soft
if [ -x "$top_builddir/rtaccel" ]; then
	RTACCEL_CAPTURE=$answers/capture "$top_builddir/driver/vulkan/rtaccel-vulkan" -- \
		"$top_builddir/tests/vulkan/run-cases" pipeline "$answers" "$corpus"/cases/*mixed*.json
	"$top_builddir/rtaccel" replay "$answers/capture"
fi
if [ -e "$top_builddir/rtaccel-sim.la" ]; then
	run RTACCEL_DEVICE=sim RTACCEL_VERIFY=1
fi
