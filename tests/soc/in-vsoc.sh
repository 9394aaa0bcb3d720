#!/bin/sh
# SPDX-License-Identifier: MIT
# What vsoc.sh runs in the guest. It ends with the status 42 if all is well.
# shellcheck disable=SC2086 # Two variables are lists of words.
set -eu

: "${top_srcdir:?}" "${top_builddir:?}"
extent=$1
card=/sys/bus/pci/devices/0000:00:04.0
export RTACCEL_DEVICE=vfio
touch_device='rtaccel render --size 1x1 -o pixel.png'

die() {
	echo "FAIL: $*" >&2
	exit 1
}

says() {
	words=$1
	shift
	! "$@" >said 2>&1 || die "$* succeeded"
	grep -qF -e "$words" said || die "$*: said $(cat said)"
}

interrupts() {
	awk '/vfio|uio/ { count = $2 } END { print count + 0 }' /proc/interrupts
}

test "$#$2" = "3$AWKWARD" || die "the arguments or the environment changed"
test "$(cat)" = input || die "the input was lost"
echo "to standard output"
echo "to standard error" >&2

# A program is killed in mid-trace, after the kernel has delivered its interrupts.
rtaccel render --size 4096x4096 -o never.png &
victim=$!
trap 'kill $victim' EXIT
until [ "$(interrupts)" -gt 3 ]; do
	kill -0 $victim
	sleep 0.5
done
says "another program is using" $touch_device
kill -KILL $victim
wait $victim || :
trap - EXIT

[ "$extent" = all ] && size=128x128 || size=24x24
echo $size >size
rtaccel render --size $size -o vfio.png
RTACCEL_CAPTURE=vfio.rtacap $touch_device --device vfio:0000:00:04.0

cd "$top_srcdir/tests/conformance"
if [ "$extent" = quick ]; then
	./check cases --only opaque-one-triangle --only anyhit-accept-first -- \
		"$top_builddir/tests/conformance/run-case"
	exit 42
fi
./check cases -- "$top_builddir/tests/conformance/run-case"
cd "$OLDPWD"
rtaccel devices | grep "^vfio:0000:00:04.0"
rtaccel selftest
rtaccel replay "$top_srcdir/tests/soc/capture-v1.rtacap"

# Root is exempt from both limits.
[ ! -d $card/uio ] || exit 42
powerless='setpriv --bounding-set=-ipc_lock,-dac_override'
says '"ulimit -l" allows 512 KiB' prlimit --memlock=524288 $powerless $touch_device
chown 1 /dev/vfio/[0-9]*
says "sudo chown \$USER /dev/vfio/" $powerless $touch_device
echo 0000:00:04.0 >$card/driver/unbind
says "has no driver" $touch_device
echo '' >$card/driver_override
sh -c "$(sed 's/.*run "modprobe vfio-pci; \(.*\)"/\1/' said)"
$touch_device
exit 42
