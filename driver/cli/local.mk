if HAVE_COMMAND
# Scenes and their rays, which the benchmarks and tests share with the command.
noinst_LTLIBRARIES += driver/cli/libscene.la
driver_cli_libscene_la_SOURCES = \
	driver/cli/input.c \
	driver/cli/input.h \
	driver/cli/rays/random.h \
	driver/cli/rays/sets.c \
	driver/cli/rays/sets.h \
	driver/cli/rays/surface.c \
	driver/cli/rays/surface.h \
	driver/cli/rays/view.c \
	driver/cli/rays/view.h \
	driver/cli/scene/load.c \
	driver/cli/scene/obj.c \
	driver/cli/scene/ply-header.c \
	driver/cli/scene/ply-header.h \
	driver/cli/scene/ply.c \
	driver/cli/scene/polygon.c \
	driver/cli/scene/polygon.h \
	driver/cli/scene/readers.h \
	driver/cli/scene/saved.c \
	driver/cli/scene/saved.h \
	driver/cli/scene/scene.c \
	driver/cli/scene/scene.h \
	driver/cli/scene/soup.c \
	driver/cli/scene/soup.h \
	driver/cli/scene/stage.c \
	driver/cli/scene/stage.h \
	driver/cli/scene/stl.c \
	driver/cli/scene/text.c \
	driver/cli/scene/text.h \
	driver/cli/util.c \
	driver/cli/util.h \
	driver/cli/vector.h
if HAVE_ASSIMP
driver_cli_libscene_la_SOURCES += \
	driver/cli/scene/assimp-files.c \
	driver/cli/scene/assimp-files.h \
	driver/cli/scene/assimp.c \
	driver/cli/scene/crash.c \
	driver/cli/scene/crash.h
endif
driver_cli_libscene_la_CPPFLAGS = $(AM_CPPFLAGS) $(ASSIMP_CFLAGS) $(JANSSON_CFLAGS) $(ZLIB_CFLAGS)
driver_cli_libscene_la_LIBADD = $(ASSIMP_LIBS) $(JANSSON_LIBS) $(ZLIB_LIBS) -lm

# Pictures, apart from the command so that tests can look at their pixels.
noinst_LTLIBRARIES += driver/cli/librender.la
driver_cli_librender_la_SOURCES = \
	driver/cli/render/builtin.c \
	driver/cli/render/builtin.h \
	driver/cli/render/diagnostic.c \
	driver/cli/render/film.c \
	driver/cli/render/film.h \
	driver/cli/render/lighting.c \
	driver/cli/render/lighting.h \
	driver/cli/render/render.h \
	driver/cli/render/shaded.c \
	driver/cli/render/tracer.c \
	driver/cli/render/tracer.h

bin_PROGRAMS += rtaccel
dist_man_MANS = driver/cli/rtaccel.1
rtaccel_SOURCES = \
	driver/cli/commands/bench.c \
	driver/cli/commands/build.c \
	driver/cli/commands/commands.h \
	driver/cli/commands/devices.c \
	driver/cli/commands/info.c \
	driver/cli/commands/layer-memory.c \
	driver/cli/commands/layer-rays.c \
	driver/cli/commands/layers.h \
	driver/cli/commands/measure.c \
	driver/cli/commands/measure.h \
	driver/cli/commands/render.c \
	driver/cli/commands/selftest.c \
	driver/cli/commands/trace.c \
	driver/cli/interrupt.c \
	driver/cli/interrupt.h \
	driver/cli/main.c \
	driver/cli/output.c \
	driver/cli/output.h \
	driver/cli/progress.c \
	driver/cli/progress.h \
	driver/cli/report.c \
	driver/cli/report.h \
	driver/cli/session.c \
	driver/cli/session.h
rtaccel_CPPFLAGS = $(AM_CPPFLAGS) $(JANSSON_CFLAGS) $(LIBPNG_CFLAGS)
rtaccel_LDADD = driver/cli/librender.la driver/cli/libscene.la librtaccel.la $(JANSSON_LIBS) \
	$(LIBPNG_LIBS)
endif
