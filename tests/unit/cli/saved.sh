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
if grep -q 'define HAVE_ASSIMP' "$top_builddir/config.h"; then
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
	# The first buffer's bytes as indices: the second face has the corner 0x40800000.
	sed -e 's/"POSITION": 0 }/&, "indices": 2/' \
		-e 's/4, 1] }/&, { "bufferView": 1, "componentType": 5125, "count": 6, "type": "SCALAR" }/' \
		-e 's/"byteStride": 12 }/&, { "buffer": 0, "byteLength": 24 }/' \
		"$data/nodes.gltf" >stray.gltf
	refuses 1 'stray.gltf: a face uses a vertex' rtaccel info stray.gltf
	printf 'glTF\2\0\0\0\0\1\0\0' >cut.glb
	refuses 1 'cut.glb: truncated: it has 12 of the 256 bytes' rtaccel info cut.glb
	printf 'OFF\n# a comment\n3 1 0\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n' >one.off
	rtaccel info one.off >report
	holds report '^triangles +1$'
	sed 's/3 1 0/3 900000 0/' one.off >cut.off
	refuses 1 'cut.off: line 3: truncated' rtaccel info cut.off
	# Arrays nested this deep overflow the stack of assimp 5.2.
	{
		printf '{ "asset": '
		head -c 4000000 /dev/zero | tr '\0' '['
	} >deep.gltf
	refuses 1 'deep.gltf: ' rtaccel build deep.gltf -o parts/deep.rta
	test "$(find parts -type f | wc -l)" = 2 || die 'a crash of assimp left a file behind'
else
	refuses 1 'without assimp' rtaccel info "$data/nodes.gltf"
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
