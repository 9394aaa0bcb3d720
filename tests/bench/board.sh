#!/bin/sh
# SPDX-License-Identifier: MIT
# The bunny on the virtual board: its rates in board time, and its picture against soft's.
# Run it in the build directory. It takes some minutes.
set -eu

bunny=/usr/share/glmark2/models/bunny.obj
if [ ! -f $bunny ]; then
	echo "The bunny is missing: install glmark2-data." >&2
	exit 1
fi
pictures=$(mktemp -d)
trap 'rm -r "$pictures"' EXIT
set -- $bunny --eye -0.4,0.5,3 --target 0,0,0 --fov 42

for source in camera host; do
	echo "== Rays from the $source"
	sim/rtaccel-vboard --host-delay 250 -- ./rtaccel bench "$@" --size 512x512 --device usb \
		--verify --sets primary --rays-from $source --hits compact
done

./rtaccel render "$@" --size 128x128 --device soft -o "$pictures/soft.png"
sim/rtaccel-vboard -- ./rtaccel render "$@" --size 128x128 --device usb -o "$pictures/usb.png"
cmp "$pictures/soft.png" "$pictures/usb.png"
echo "The board's picture is the same as soft's."
