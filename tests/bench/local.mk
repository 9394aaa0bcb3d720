include tests/bench/board.mk

EXTRA_DIST += tests/bench/run.sh

if HAVE_COMMAND
check_LTLIBRARIES += tests/bench/libbench.la
tests_bench_libbench_la_SOURCES = \
	tests/bench/ground.c \
	tests/bench/ground.h \
	tests/bench/ours.c \
	tests/bench/ours.h \
	tests/bench/race.c \
	tests/bench/race.h
tests_bench_libbench_la_CPPFLAGS = $(AM_CPPFLAGS) $(JANSSON_CFLAGS)
BENCH_LIBS = tests/bench/libbench.la driver/render/librender.la $(SCENE_INTERNALS) librtaccel.la \
	$(JANSSON_LIBS) -lm

check_PROGRAMS += tests/bench/scaling
tests_bench_scaling_LDADD = $(BENCH_LIBS)

if HAVE_EMBREE
check_PROGRAMS += tests/bench/vs-embree
tests_bench_vs_embree_SOURCES = tests/bench/embree.c tests/bench/embree.h tests/bench/vs-embree.c
tests_bench_vs_embree_LDADD = $(BENCH_LIBS) -lembree3
BENCHMARKS = tests/bench/scaling$(EXEEXT) tests/bench/vs-embree$(EXEEXT)
endif
endif

# Further scenes are quoted with their options: make bench SCENES="'room.ply --fov 45' car.obj"
.PHONY: bench
bench: $(BENCHMARKS)
	@test -n '$(BENCHMARKS)' || \
		{ echo 'make bench needs Embree 3 (libembree-dev) and the rtaccel command' >&2; exit 1; }
	@$(SHELL) $(top_srcdir)/tests/bench/run.sh tests/bench $(SCENES)
