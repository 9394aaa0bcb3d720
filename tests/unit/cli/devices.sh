#!/bin/sh
# SPDX-License-Identifier: MIT
# The self-test finds each kind of fault, and the simulated core gives the software's files.
# shellcheck source=tests/unit/cli/common.sh
. "${top_srcdir:?}/tests/unit/cli/common.sh"

broken() {
	RTACCEL_SIM_MODULE=$top_builddir/tests/unit/cli/.libs/broken-device.so rtaccel "$@"
}

rtaccel selftest --json >report
test "$(grep -c '"passed": true' report)" = 4
broken selftest --device sim:fault=none >report
holds report '^core +ok'
refuses 1 'the open test failed' rtaccel selftest --device gpu
refuses 1 'the link test failed' broken selftest --device sim:fault=link
refuses 1 'the memory test failed: data lines' broken selftest --device sim:fault=data
refuses 1 'the memory test failed: address lines' broken selftest --device sim:fault=address
refuses 1 'the core test failed: device fault' broken selftest --device sim:fault=root
refuses 1 'the core test failed: closest hits' broken selftest --device sim:fault=core
holds printed '^memory +ok' '^core +FAILED'

ray=0.5,-0.5,3,0,0,0,-1,inf
broken trace "$data/cube.obj" --ray $ray --device sim:fault=core >printed
refuses 1 'ray 0' broken trace "$data/cube.obj" --ray $ray --device sim:fault=core --verify

have_sim || exit 0
rtaccel selftest --device sim --memory 16
for command in 'render --size 16x16' "render $data/nodes-v1.rta --size 16x8" \
	"build $data/nodes-v1.rta" "trace $data/cube.obj --all --ray $ray"; do
	for device in soft sim; do
		# shellcheck disable=SC2086
		rtaccel $command --device $device -o $device.out
	done
	cmp soft.out sim.out
done
for source in memory host camera; do
	rtaccel bench "$data/cube.obj" --device sim --size 8x8 --rays-from $source --json >report
	holds report '"cycles_per_ray": [1-9]' '"floor_cycles_per_ray": [1-9]' '"nodes_per_ray"'
done

test -x "$top_builddir/sim/rtaccel-vboard" || exit 0
selftest_with_fault() {
	"$top_builddir/sim/rtaccel-vboard" --fault "$1" -- rtaccel selftest --device usb
}

refuses 1 'the memory test failed: data lines' selftest_with_fault memory:1
refuses 1 'the link test failed' selftest_with_fault flip-in:12000
refuses 1 'the link test failed' selftest_with_fault flip-out:40000
