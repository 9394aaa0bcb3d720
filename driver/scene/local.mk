if HAVE_COMMAND
noinst_LTLIBRARIES += driver/scene/libscene.la
driver_scene_libscene_la_SOURCES = \
	driver/scene/input.c \
	driver/scene/input.h \
	driver/scene/load.c \
	driver/scene/model.c \
	driver/scene/model.h \
	driver/scene/obj.c \
	driver/scene/ply-header.c \
	driver/scene/ply-header.h \
	driver/scene/ply.c \
	driver/scene/polygon.c \
	driver/scene/polygon.h \
	driver/scene/readers.h \
	driver/scene/saved.c \
	driver/scene/saved.h \
	driver/scene/scene.c \
	driver/scene/scene.h \
	driver/scene/soup.c \
	driver/scene/soup.h \
	driver/scene/stl.c \
	driver/scene/text.c \
	driver/scene/text.h \
	driver/scene/util.c \
	driver/scene/util.h \
	driver/scene/vector.h
if HAVE_ASSIMP
driver_scene_libscene_la_SOURCES += \
	driver/scene/assimp-files.c \
	driver/scene/assimp-files.h \
	driver/scene/assimp.c \
	driver/scene/crash.c \
	driver/scene/crash.h
endif
driver_scene_libscene_la_CPPFLAGS = $(AM_CPPFLAGS) $(ASSIMP_CFLAGS) $(JANSSON_CFLAGS) $(ZLIB_CFLAGS)
driver_scene_libscene_la_LIBADD = $(ASSIMP_LIBS) $(JANSSON_LIBS) $(ZLIB_LIBS) -lm

# What a test links with to reach the library's private functions.
SCENE_INTERNALS = driver/scene/libscene.la
endif
