#!/bin/sh
# SPDX-License-Identifier: MIT
# Instanced and saved scenes. nodes-v1.rta was saved from nodes.gltf by the first
# release; never make it again, since every later release must open it as it is.
# shellcheck source=tests/unit/cli/common.sh
. "${top_srcdir:?}/tests/unit/cli/common.sh"

check_nodes() {
	prints rtaccel trace "$1" --all --ray 1,2,-3,0,0,0,1,inf --ray 11,2,3,0,0,0,-1,inf \
		--ray 22,4,-3,0,0,0,1,inf <<-EOF
		ray,status,t,u,v,instance,geometry,primitive,front
		0,hit,3,0.25,0.5,2,0,0,0
		0,hit,4,0.25,0.5,2,1,0,0
		1,hit,2,0.25,0.5,0,1,0,1
		1,hit,3,0.25,0.5,0,0,0,1
		2,hit,5,0.25,0.5,1,0,0,0
	EOF
	rtaccel info "$1" --json >report
	holds report '"triangles": 5,' '"unique_triangles": 3,' '"bottom_levels": 2,' '"instances": 3,'
}

check_round_trip() {
	rtaccel build "$1" -o saved.rta
	rtaccel build saved.rta -o again.rta
	cmp saved.rta again.rta
	for command in 'render --size 24x16 -o -' 'render --size 24x16 --mode id -o -' info; do
		# shellcheck disable=SC2086
		rtaccel $command "$1" >direct
		# shellcheck disable=SC2086
		rtaccel $command saved.rta >loaded
		cmp direct loaded
	done
}

check_nodes "$data/nodes-v1.rta"
rtaccel bench "$data/nodes-v1.rta" --size 4x4 --sets primary >report
holds report 'triangles +3$'
if grep -q 'define HAVE_TINYGLTF' "$top_builddir/config.h"; then
	check_nodes "$data/nodes.gltf"
	check_round_trip "$data/nodes.gltf"
	head -c 300 "$data/nodes.gltf" >cut.gltf
	refuses 1 'cut.gltf: line 12: truncated' rtaccel info cut.gltf
	printf '\357\273\277' | cat - "$data/nodes.gltf" >marked.gltf
	check_nodes marked.gltf
	mkdir parts
	sed -n 's/.*base64,\([^"]*\)".*/\1/p' marked.gltf | base64 -d >parts/nodes.bin
	sed 's/data:[^"]*/nodes.bin/' marked.gltf >parts/marked.gltf
	check_nodes parts/marked.gltf
else
	refuses 1 'without tinygltf' rtaccel info "$data/nodes.gltf"
fi
check_round_trip "$data/cube.obj"

# changed OFFSET BYTE
changed() {
	cp saved.rta bad.rta
	printf %s "$2" | dd of=bad.rta bs=1 seek="$1" conv=notrunc status=none
}

changed 60 x
refuses 1 'bad.rta: the saved scene is damaged: its checksum' rtaccel info bad.rta
changed 8 A
refuses 1 'has version 65' rtaccel info bad.rta
for size in 2 20 100; do
	head -c $size saved.rta >bad.rta
	refuses 1 'bad.rta: truncated' rtaccel info bad.rta
done
