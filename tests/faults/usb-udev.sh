#!/bin/sh
# SPDX-License-Identifier: MIT
# Has the real udev apply 70-rtaccel.rules to the virtual board's chips.
set -eu
# shellcheck source=tests/faults/usb-checks.sh
. "${top_srcdir:?}/tests/faults/usb-checks.sh"

# udevadm reads rules only from the system's directories, so it gets empty ones of its own.
command -v udevadm >/dev/null && unshare -rm mount -t tmpfs none /run || exit 77
export rules="$top_srcdir/hw/boards/ulx3s/70-rtaccel.rules"
# shellcheck disable=SC2016
apply='unshare -rm sh -ec "for dir in /run /etc/udev /lib/udev; do mount -t tmpfs none \$dir; done
	mkdir -p /run/udev/rules.d
	cp \"$rules\" /run/udev/rules.d; udevadm test /sys/devices/usb1/1-1"'

for options in '' '--link uart --product ULX3S'; do
	on_board "$options" "$apply"
	said 'TAGS=.*:uaccess:' 'ID_MM_DEVICE_IGNORE=1'
done

# A blank module, and a chip that its owner names by serial number, need the permission too.
trap 'rm -f "$output" "$output.eeprom"' EXIT
for options in "--eeprom $output.eeprom" '--link uart --product stranger'; do
	on_board "$options" "$apply"
	said 'TAGS=.*:uaccess:'
done
