#!/bin/sh
# SPDX-License-Identifier: MIT
# usage: bench.sh BUILD-DIRECTORY LAVAPIPE.json...
# Compares the layer, over each of these lavapipes, with the first one's own ray tracing.
set -eu
build=$1
peer=$2
shift

printf '%-9s %8s %8s %6s  %-17s  %s\n' shaders own layer ratio brightness 'layer over'
for way in pipeline query; do
	own=$(VK_ICD_FILENAMES=$peer "$build/tests/vulkan/path-tracer" $way)
	for driver; do
		layer=$(VK_ICD_FILENAMES=$driver "$build/driver/vulkan/rtaccel-vulkan" -- \
			"$build/tests/vulkan/path-tracer" $way)
		echo "$way $own $layer" | driver=$driver awk '{
			printf "%-9s %7.3fs %7.3fs %6.2f  %8s %8s  %s\n", $1, $2, $4, $2 / $4, $3, $5,
			       ENVIRON["driver"]
			exit ($3 - $5) ^ 2 > (0.002 * $3) ^ 2
		}' || { echo "$0: the pictures differ" >&2; exit 1; }
	done
done
