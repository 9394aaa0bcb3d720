# SPDX-License-Identifier: MIT
# shellcheck shell=sh
# What the shell tests of the command share. They run in an empty directory.
set -eu

: "${top_srcdir:?}" "${top_builddir:?}"
# shellcheck disable=SC2034
data=$top_srcdir/tests/unit/cli
PATH=$top_builddir:$PATH
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

die() {
	echo "FAIL: $*" >&2
	exit 1
}

have_sim() {
	test -e "$top_builddir/rtaccel-sim.la"
}

# prints COMMAND...: the command prints what is on standard input.
prints() {
	cat >expected
	"$@" >printed
	diff -u expected printed || die "$*"
}

# refuses STATUS WORDS COMMAND...: it ends with STATUS and says WORDS, in one line for status 1.
refuses() {
	expected_status=$1 words=$2 status=0
	shift 2
	"$@" >printed 2>said || status=$?
	test "$status" = "$expected_status" || die "$*: status $status: $(cat said)"
	grep -qF -e "$words" said || die "$*: said $(cat said)"
	test "$status" != 1 || test "$(wc -l <said)" = 1 || die "$*: said more than a line"
}

# holds FILE PATTERN...
holds() {
	file=$1
	shift
	for pattern; do
		grep -qE -e "$pattern" "$file" || die "no '$pattern' in: $(cat "$file")"
	done
}
