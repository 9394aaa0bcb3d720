#!/bin/sh
# SPDX-License-Identifier: MIT
# Runs every benchmark and prints the tables of docs/performance.md and the README.
# Usage: run.sh PROGRAM-DIRECTORY ['SCENE [OPTION]...']...
set -eu

programs=$1
shift
bunny=/usr/share/glmark2/models/bunny.obj
engine=/usr/share/assimp/models/glTF2/2CylinderEngine-glTF-Binary/2CylinderEngine.glb
building_view='--eye 0.6,1.7,9.2 --target 8,2.6,3 --fov 70 --light 2,4.5,5'
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# Usage: measure TABLE COLUMN PROGRAM [ARGUMENT]...
measure() {
	table=$1 column=$2 program=$3
	shift 3
	echo "== $program: $column" >&2
	# shellcheck disable=SC2086 # a list of options
	"$programs/$program" "$@" ${BENCH_OPTIONS:-} >"$work/rows"
	cat "$work/rows" >&2
	{
		echo "column $column"
		cat "$work/rows"
	} >>"$work/$table"
}

# Usage: measure_both COLUMN SCENE [OPTION]...
measure_both() {
	heading=$1
	shift
	measure scenes "$heading" vs-embree --all "$@"
	for option; do
		shift
		[ "$option" = --rotated ] || set -- "$@" "$option"
	done
	measure shaders "$heading" shaders "$@"
}

measure_scene() {
	name=${1##*/}
	measure_both "${name%.*}" "$@"
}

measure_packaged() {
	package=$1 name=$2
	shift 2
	if [ -f "$1" ]; then
		measure_both "$name" "$@"
	else
		echo "Leaving out $1: install $package." >&2
	fi
}

# Usage: tabulate TABLE FORM [PATTERN], where FORM is columns or range, for the rows that match.
tabulate() {
	awk -v form="$2" -v wanted="^(${3:-.*})\$" '
	function figure(x) { return sprintf(x >= 20 ? "%.0f" : x >= 0.1 ? "%.2f" : "%.3f", x) }
	$1 == "column" { heads[++columns] = $2; next }
	$1 !~ wanted || $2 !~ /^[0-9]/ { next }
	!($1 in count) { names[++rows] = $1; worst[$1] = best[$1] = $2 }
	{ cells[$1, columns] = figure($2); logs[$1] += log($2); count[$1]++ }
	$2 < worst[$1] { worst[$1] = $2 }
	$2 > best[$1] { best[$1] = $2 }
	END {
		if (form == "range") {
			print "| Row | Worst scene | Geometric mean | Best scene |\n|---|--:|--:|--:|"
		} else {
			for (c = 1; c <= columns; c++) { head = head " " heads[c] " |"; rule = rule "--:|" }
			if (columns > 1) { head = head " Geometric mean |"; rule = rule "--:|" }
			print "| Row |" head "\n|---|" rule
		}
		for (r = 1; r <= rows; r++) {
			name = names[r]
			mean = figure(exp(logs[name] / count[name]))
			line = "| `" name "` |"
			if (form == "range") {
				line = line " " figure(worst[name]) " | " mean " | " figure(best[name]) " |"
			} else {
				for (c = 1; c <= columns; c++) line = line " " cells[name, c] " |"
				if (columns > 1) line = line " **" mean "** |"
			}
			print line
		}
		print ""
	}' "$work/$1"
}

"$programs/building" >"$work/building.obj"
measure_packaged glmark2-data bunny "$bunny" --eye -0.4,0.5,3 --target 0,0,0 --fov 42 --light 2,3,2
measure_packaged assimp-testmodels engine "$engine" --eye 380,300,520 --target 20,-60,0 --fov 50 \
	--light 200,700,500
# shellcheck disable=SC2086 # a scene comes with its options
{
	for scene in "$work/building.obj --rotated $building_view" "$@"; do
		measure_scene $scene
	done
	measure threads Ratio threads "$work/building.obj" $building_view
}
measure example Ratio path-tracer
measure cliffs Ratio cliffs
measure scaling Ratio scaling
measure upkeep Ratio upkeep

against_embree='primary|parallel|shadow|diffuse|diffuse_16|one_ray_.*|build'
printf '\n## README\n\n'
tabulate scenes range "$against_embree"
printf '## Against Embree\n\n'
tabulate scenes columns "$against_embree|rotated_.*|diffuse_avx2"
printf '## Shaders\n\n'
tabulate shaders columns
tabulate example columns
printf '## Hard cases\n\n'
tabulate cliffs columns
printf '## Application threads\n\n'
tabulate threads columns
printf '## Against itself\n\n'
tabulate scenes columns 'two_threads_.*|fast_build|refit|.*_bytes|ground_plane_.*'
tabulate scaling columns
tabulate upkeep columns
