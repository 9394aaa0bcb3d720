#!/bin/sh
# SPDX-License-Identifier: MIT
# Finding and opening the board, and what is said when that cannot be done.
set -eu
# shellcheck source=tests/faults/usb-checks.sh
. "${top_srcdir:?}/tests/faults/usb-checks.sh"

on_board '' "$(succeeds usb echo) $(succeeds usb:VBOARD address-lines)"
said 'most transfers in flight: [2-9] out, 32 in' 'kernel driver: attached'

on_board '--product stranger' "$(ends_with 1 usb echo) $(ends_with 1 usb:OTHER echo)"
said 'no board found' 'no board has the serial number OTHER' 'device: untouched'

# A ULX3S as it is sold is offered, but used only by name.
on_board '--link uart --product ULX3S' "$(ends_with 1 usb echo)"
said 'use the device usb:VBOARD' 'device: untouched'
on_board '--product ULX3S' "$(succeeds usb:VBOARD echo-little)"

on_board '--uart-eeprom' "$(ends_with 1 usb echo)"
said 'EEPROM does not select 245 FIFO' 'kernel driver: attached'

on_board '' "$(succeeds usb open-again) $(ends_with 1 usb overfill)"
said 'in use by another program' 'device memory'

# Root may open any file, until it gives up the capabilities for that.
as_user=
[ "$(id -u)" != 0 ] || as_user='setpriv --bounding-set=-dac_override,-dac_read_search'
on_board '' "chmod 0 \"\$UMOCKDEV_DIR/dev/bus/usb/001/002\"; ! $as_user $(succeeds usb echo)"
said 'no permission.*70-rtaccel.rules'

# Prints commands that plug in a second FTDI chip, which is not ours and may not be opened.
forbidden_stranger() {
	cat <<'END'
cd "$UMOCKDEV_DIR/sys/devices/usb1"
cp -a 1-1 1-2
ln -s ../../../devices/usb1/1-2 ../../bus/usb/devices/
sed -i s,001/002,001/003, 1-2/uevent
echo 3 >1-2/devnum
echo 'Someone else' >1-2/product
echo STRANGER >1-2/serial
install -m 0 /dev/null "$UMOCKDEV_DIR/dev/bus/usb/001/003"
cd "$OLDPWD";
END
}
on_board '--link uart --product ULX3S' "$(forbidden_stranger)
	! $as_user $(succeeds usb echo) ! $as_user $(succeeds usb:OTHER echo)
	! $as_user $(succeeds usb:STRANGER echo)"
said 'use the device usb:VBOARD' 'no board has the serial number OTHER' 'no permission'

on_board '' "\"$top_builddir/tests/faults/usb-frames\""
