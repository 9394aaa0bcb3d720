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
driver_cli_libscene_la_SOURCES += driver/cli/scene/assimp.c
endif
driver_cli_libscene_la_CPPFLAGS = $(AM_CPPFLAGS) $(ASSIMP_CFLAGS) $(ZLIB_CFLAGS)
driver_cli_libscene_la_LIBADD = $(ASSIMP_LIBS) $(ZLIB_LIBS) -lm
endif
