#!/bin/sh
# Each public header compiles alone as C11 and as C++, and the library exports just what they declare.
set -eu
include=${top_srcdir:?}/driver/include
library=${top_builddir:?}/.libs/librtaccel.so

for header in "$include"/rtaccel/*.h; do
	$CC -std=c11 -pedantic -Wall -Wextra -Werror -I"$include" -fsyntax-only -x c "$header"
	$CXX -std=c++11 -pedantic -Wall -Wextra -Werror -I"$include" -fsyntax-only -x c++ "$header"
done

declared_in() {
	$CC -E -P -I"$include" "$include/rtaccel/$1" | tr '\n;' ' \n' |
		sed -n 's/.*visibility("default")))[^(]*\(rta_[a-z_0-9]*\)(.*/\1/p' | sort
}

# check_exports HEADER LIBRARY...
check_exports() {
	declared=$(declared_in "$1")
	shift
	exported=$(nm -D --defined-only "$@" | awk 'NF == 3 && $2 != "A" { sub(/@.*/, "", $3); print $3 }' | sort)
	if [ -z "$declared" ] || [ "$declared" != "$exported" ]; then
		echo "Declared or exported, but not both:"
		printf '%s\n' "$declared" "$exported" | sort | uniq -u
		exit 1
	fi
}

check_exports rtaccel.h "$library"
if grep -q 'define HAVE_SCENE' "$top_builddir/config.h"; then
	check_exports scene.h "$library" "$top_builddir/.libs/librtaccel-scene.so"
fi

if objdump -p "$library" | grep 'NEEDED.*c++'; then
	echo "The library must not need a C++ runtime."
	exit 1
fi
