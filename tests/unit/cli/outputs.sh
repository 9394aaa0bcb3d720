#!/bin/sh
# SPDX-License-Identifier: MIT
# An output file is replaced whole or not at all.
# shellcheck source=tests/unit/cli/common.sh
. "${top_srcdir:?}/tests/unit/cli/common.sh"

cp "$data/cube.obj" .
mkdir out
echo old >out/kept

untouched() {
	test "$(cat out/kept)" = old || die "$1 changed the old file"
	test "$(ls -A out)" = kept || die "$1 left $(ls -A out)"
}

with_small_files() (
	ulimit -f 1
	# A build for coverage would cut its own records short.
	export GCOV_PREFIX=coverage GCOV_ERROR_FILE=/dev/null
	"$@"
)

head -c 32000 /dev/zero >rays.bin
for command in 'render --size 64x64' 'build cube.obj' 'trace cube.obj --rays rays.bin'; do
	# shellcheck disable=SC2086
	refuses 1 'cannot write out/kept: File too large' with_small_files rtaccel $command -o out/kept
	untouched "a failed $command"
done
refuses 1 'gone.obj' rtaccel render gone.obj -o out/kept
untouched 'a missing scene'

# The render would take many minutes.
for signal in INT TERM; do
	refuses 1 interrupted timeout --foreground --preserve-status -s $signal -k 30 1 \
		rtaccel render --device soft:threads=1 --samples 4096 --size 2048x2048 -o out/kept
	untouched "SIG$signal"
done

refuses 1 'cannot write nowhere/a.png: No such file' rtaccel render --samples 4096 -o nowhere/a.png
refuses 1 'cannot write out: Is a directory' rtaccel build cube.obj -o out
refuses 1 'cube.obj is an input' rtaccel build cube.obj -o ./cube.obj
refuses 1 'No space left' sh -c 'rtaccel info cube.obj >/dev/full'

ln -s out/kept link
chmod 640 out/kept
rtaccel render cube.obj --size 8x8 -o link
test -L link || die 'the link was replaced'
test "$(stat -c %a out/kept)" = 640 || die 'the mode was lost'
rtaccel render cube.obj --size 8x8 -o - | cmp - out/kept
test "$(head -c 4 out/kept | tail -c 3)" = PNG
