#!/bin/sh
# SPDX-License-Identifier: MIT
# Builds the library with GCC and Clang, at -O0 and -O3, for x86-64 and AArch64, and checks the
# committed hashes with each.
# It needs an x86-64 host, and Debian's clang, gcc-aarch64-linux-gnu, qemu-user and
# zlib1g-dev:arm64; or, in place of the last, the directory of its libz.a in AARCH64_ZLIB.
#
# usage: builds.sh SOURCE WORK    SOURCE is a source tree that has not been configured
set -eu
top_srcdir=$(realpath "$1")
top_builddir=$(realpath -m "$2")
export top_srcdir top_builddir
zlib=${AARCH64_ZLIB:-/usr/lib/aarch64-linux-gnu}
# The loader here must get the libc beside it: with that of libc6:arm64, starting a thread hangs.
cross=/usr/aarch64-linux-gnu

if [ ! -e "$zlib/libz.a" ]; then
	echo "$0: no $zlib/libz.a; install zlib1g-dev:arm64, or set AARCH64_ZLIB" >&2
	exit 1
fi

# build CONFIGURE-ARGUMENT...
build() {
	echo "== $*"
	rm -rf "$top_builddir"
	mkdir -p "$top_builddir"
	cd "$top_builddir"
	"$top_srcdir/configure" -q --disable-shared --enable-static --disable-dependency-tracking \
		--without-verilator --without-libusb "$@" >/dev/null
	make -s tests/equivalence/hashes
	cd ..
}

for level in -O0 -O3; do
	for compiler in gcc clang; do
		build CC=$compiler CFLAGS=$level
		"$top_srcdir/tests/equivalence/hashes.sh"
	done
	for compiler in aarch64-linux-gnu-gcc 'clang --target=aarch64-linux-gnu'; do
		build --host=aarch64-linux-gnu CC="$compiler" CFLAGS=$level ZLIB_LIBS="-L$zlib -lz"
		"$top_srcdir/tests/equivalence/hashes.sh" qemu-aarch64 -L $cross \
			-E LD_LIBRARY_PATH=$cross/lib
	done
done
rm -rf "$top_builddir"
