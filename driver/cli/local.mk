if HAVE_COMMAND
bin_PROGRAMS += rtaccel
dist_man_MANS = driver/cli/rtaccel.1
rtaccel_SOURCES = \
	driver/cli/commands/bench.c \
	driver/cli/commands/build.c \
	driver/cli/commands/commands.h \
	driver/cli/commands/devices.c \
	driver/cli/commands/info.c \
	driver/cli/commands/measure.c \
	driver/cli/commands/measure.h \
	driver/cli/commands/render.c \
	driver/cli/commands/replay.c \
	driver/cli/commands/selftest-memory.c \
	driver/cli/commands/selftest-rays.c \
	driver/cli/commands/selftest.c \
	driver/cli/commands/selftest.h \
	driver/cli/commands/trace.c \
	driver/cli/context.c \
	driver/cli/context.h \
	driver/cli/hit-table.c \
	driver/cli/hit-table.h \
	driver/cli/interrupt.c \
	driver/cli/interrupt.h \
	driver/cli/main.c \
	driver/cli/output.c \
	driver/cli/output.h \
	driver/cli/progress.c \
	driver/cli/progress.h \
	driver/cli/report.c \
	driver/cli/report.h
rtaccel_CPPFLAGS = $(AM_CPPFLAGS) $(JANSSON_CFLAGS) $(LIBPNG_CFLAGS)
rtaccel_LDADD = driver/render/librender.la driver/scene/libhelpers.la librtaccel-scene.la \
	librtaccel.la $(JANSSON_LIBS) $(LIBPNG_LIBS) -lm
endif
