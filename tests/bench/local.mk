include tests/bench/board.mk

EXTRA_DIST += tests/bench/run.sh tests/bench/vs-open3d.py

if HAVE_COMMAND
check_LTLIBRARIES += tests/bench/libbench.la
tests_bench_libbench_la_SOURCES = \
	tests/bench/models.c \
	tests/bench/models.h \
	tests/bench/options.c \
	tests/bench/options.h \
	tests/bench/ours.c \
	tests/bench/ours.h \
	tests/bench/race.c \
	tests/bench/race.h \
	tests/bench/workloads.c \
	tests/bench/workloads.h
tests_bench_libbench_la_CPPFLAGS = $(AM_CPPFLAGS) $(JANSSON_CFLAGS)
BENCH_LIBS = tests/bench/libbench.la driver/render/librender.la $(SCENE_INTERNALS) librtaccel.la \
	$(JANSSON_LIBS) -lm

check_PROGRAMS += tests/bench/building tests/bench/scaling tests/bench/threads \
	tests/bench/upkeep
tests_bench_building_LDADD = -lm
tests_bench_scaling_LDADD = $(BENCH_LIBS)
tests_bench_threads_LDADD = $(BENCH_LIBS)
tests_bench_upkeep_LDADD = $(BENCH_LIBS)

if HAVE_EMBREE
check_LTLIBRARIES += tests/bench/libcontest.la
tests_bench_libcontest_la_SOURCES = \
	tests/bench/contest.c \
	tests/bench/contest.h \
	tests/bench/embree-one.h \
	tests/bench/embree-trace.c \
	tests/bench/embree.c \
	tests/bench/embree.h
tests_bench_libcontest_la_LIBADD = $(EMBREE_LIBS)

check_PROGRAMS += tests/bench/cliffs tests/bench/path-tracer tests/bench/shaders tests/bench/vs-embree
tests_bench_cliffs_LDADD = tests/bench/libcontest.la $(BENCH_LIBS)
tests_bench_path_tracer_LDADD = $(BENCH_LIBS) $(EMBREE_LIBS)
tests_bench_shaders_LDADD = tests/bench/libcontest.la $(BENCH_LIBS)
tests_bench_vs_embree_LDADD = tests/bench/libcontest.la $(BENCH_LIBS)
BENCHMARKS = $(patsubst %,tests/bench/%$(EXEEXT),building cliffs path-tracer scaling shaders \
	threads upkeep vs-embree)
endif
endif

# Further scenes are quoted with their options: make bench SCENES="'room.ply --fov 45' car.obj"
.PHONY: bench
bench: $(BENCHMARKS)
	@test -n '$(BENCHMARKS)' || \
		{ echo 'make bench needs Embree (libembree-dev) and the rtaccel command' >&2; exit 1; }
	@$(SHELL) $(top_srcdir)/tests/bench/run.sh tests/bench $(SCENES)
