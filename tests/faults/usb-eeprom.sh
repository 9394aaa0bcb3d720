#!/bin/sh
# SPDX-License-Identifier: MIT
# Follows docs/board.md with the real ftdi_eeprom, from a module as it is sold to a working board.
set -eu
# shellcheck source=tests/faults/usb-checks.sh
. "${top_srcdir:?}/tests/faults/usb-checks.sh"
command -v ftdi_eeprom >/dev/null || exit 77

eeprom=$output.eeprom
trap 'rm -f "$output" "$eeprom" "$output.conf"' EXIT
conf=$top_srcdir/hw/boards/ulx3s/ft232h.conf

# flash CONF: each run of the virtual board is the module plugged in again.
flash() {
	on_board "--eeprom $eeprom" "ftdi_eeprom --device i:0x0403:0x6014 --flash-eeprom \"$1\""
	said 'FTDI write eeprom: 0'
}

is_found() {
	on_board "--eeprom $eeprom" "$(succeeds usb echo-little) $(succeeds usb:RTA00001 echo-little)"
}

is_unlabelled() {
	on_board "--eeprom $eeprom" "$(ends_with 1 usb echo)"
	said 'write ft232h.conf' 'device: untouched'
}

flash "$conf"
is_found

# Without its type, ftdi_eeprom takes a blank EEPROM for one of half the size. That can be repaired.
rm "$eeprom"
is_unlabelled
grep -v '^eeprom_type' "$conf" >"$output.conf"
flash "$output.conf"
is_unlabelled
flash "$conf"
is_found
