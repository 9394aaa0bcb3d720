#!/bin/sh
# SPDX-License-Identifier: MIT
# Runs every benchmark and prints the tables of docs/performance.md.
# Usage: run.sh PROGRAM-DIRECTORY ['SCENE [CAMERA OPTION]...']...
set -eu

programs=$1
shift
bunny=/usr/share/glmark2/models/bunny.obj
engine=/usr/share/assimp/models/glTF2/2CylinderEngine-glTF-Binary/2CylinderEngine.glb
rows=$(mktemp)
trap 'rm -f "$rows" "$rows.one"' EXIT

measure() {
	echo "== $1" >&2
	echo "scene ${1##*/}" >>"$rows"
	"$programs/vs-embree" --all "$@" >"$rows.one"
	tee -a "$rows" <"$rows.one" >&2
}

packaged() {
	package=$1
	shift
	if [ -f "$1" ]; then
		measure "$@"
	else
		echo "Leaving out $1: install $package." >&2
	fi
}

packaged glmark2-data "$bunny" --eye -0.4,0.5,3 --target 0,0,0 --fov 42 --light 2,3,2
packaged assimp-testmodels "$engine" --eye 380,300,520 --target 20,-60,0 --fov 50 --light 200,700,500
for scene; do
	# shellcheck disable=SC2086 # a scene comes with its options
	measure $scene
done

echo
awk '
	$1 == "scene" { head = head " " $2 " |"; rule = rule "--:|"; next }
	!($1 in count) { names[++rows] = $1 }
	{ cells[$1] = cells[$1] sprintf(" %.2f |", $2); logs[$1] += log($2); count[$1]++ }
	END {
		print "| Row |" head " Geometric mean |"
		print "|---|" rule "--:|"
		for (i = 1; i <= rows; i++) {
			name = names[i]
			printf "| %s |%s %.2f |\n", name, cells[name], exp(logs[name] / count[name])
		}
	}' "$rows"
echo
"$programs/scaling"
