EXTRA_DIST += driver/scene/librtaccel-scene.map

if HAVE_SCENE
# Small helpers that are not public, so the command has its own copy.
noinst_LTLIBRARIES += driver/scene/libhelpers.la
driver_scene_libhelpers_la_SOURCES = \
	driver/scene/model.c \
	driver/scene/model.h \
	driver/scene/util.c \
	driver/scene/util.h \
	driver/scene/vector.h

noinst_LTLIBRARIES += driver/scene/libscene.la
driver_scene_libscene_la_SOURCES = \
	driver/scene/alpha.c \
	driver/scene/alpha.h \
	driver/scene/call.c \
	driver/scene/call.h \
	driver/scene/formats/obj.c \
	driver/scene/formats/off.c \
	driver/scene/formats/ply-header.c \
	driver/scene/formats/ply-header.h \
	driver/scene/formats/ply.c \
	driver/scene/formats/readers.h \
	driver/scene/formats/stl.c \
	driver/scene/hierarchy.c \
	driver/scene/hierarchy.h \
	driver/scene/import.c \
	driver/scene/import.h \
	driver/scene/input.c \
	driver/scene/input.h \
	driver/scene/origin.c \
	driver/scene/polygon.c \
	driver/scene/polygon.h \
	driver/scene/rays/csv.c \
	driver/scene/rays/npy.c \
	driver/scene/rays/rays.c \
	driver/scene/rays/rays.h \
	driver/scene/rays/table.c \
	driver/scene/rays/table.h \
	driver/scene/read.c \
	driver/scene/read.h \
	driver/scene/saved.c \
	driver/scene/saved.h \
	driver/scene/scene.c \
	driver/scene/scene.h \
	driver/scene/serialize.c \
	driver/scene/soup.c \
	driver/scene/soup.h \
	driver/scene/storage.h \
	driver/scene/text.c \
	driver/scene/text.h \
	driver/scene/transform.h
if HAVE_ASSIMP
driver_scene_libscene_la_SOURCES += \
	driver/scene/formats/assimp-files.c \
	driver/scene/formats/assimp-files.h \
	driver/scene/formats/assimp.c \
	driver/scene/formats/child.c \
	driver/scene/formats/child.h
endif
if HAVE_LIBZIP
driver_scene_libscene_la_SOURCES += \
	driver/scene/formats/3mf-part.c \
	driver/scene/formats/3mf.c \
	driver/scene/formats/3mf.h \
	driver/scene/formats/package.c \
	driver/scene/formats/package.h
endif
if HAVE_TINYGLTF
driver_scene_libscene_la_SOURCES += \
	driver/scene/gltf/accessors.c \
	driver/scene/gltf/buffers.c \
	driver/scene/gltf/checks.c \
	driver/scene/gltf/deform.c \
	driver/scene/gltf/document.cc \
	driver/scene/gltf/document.h \
	driver/scene/gltf/draco.h \
	driver/scene/gltf/gltf.c \
	driver/scene/gltf/gltf.h \
	driver/scene/gltf/images.c \
	driver/scene/gltf/materials.c \
	driver/scene/gltf/meshes.c \
	driver/scene/gltf/nodes.c \
	driver/scene/gltf/primitives.c \
	driver/scene/gltf/source.c
endif
if HAVE_DRACO
driver_scene_libscene_la_SOURCES += \
	driver/scene/gltf/draco.cc
endif
SCENE_CFLAGS = $(ASSIMP_CFLAGS) $(DRACO_CFLAGS) $(LIBZIP_CFLAGS) $(TINYGLTF_CFLAGS) $(ZLIB_CFLAGS)
driver_scene_libscene_la_CPPFLAGS = $(AM_CPPFLAGS) $(SCENE_CFLAGS)
driver_scene_libscene_la_CXXFLAGS = -std=gnu++17 -fvisibility=hidden -Wall -Wextra $(WERROR)

# Debugging information would double the time that tinygltf takes to compile.
driver/scene/gltf/%-document.lo: override CXXFLAGS += -O1 -g0
driver_scene_libscene_la_LIBADD = $(ASSIMP_LIBS) $(DRACO_LIBS) $(LIBZIP_LIBS) $(MESHOPTIMIZER_LIBS) \
	$(TINYGLTF_LIBS) $(ZLIB_LIBS) -lm

# Automake would link the library as C++ for the sake of sources that may be left out.
driver_scene_libscene_la_LINK = $(LINK)
if HAVE_TINYGLTF
driver_scene_libscene_la_LIBADD += -lstdc++
endif

# What a test links with to reach the library's private functions.
SCENE_INTERNALS = driver/scene/libscene.la driver/scene/libhelpers.la

sceneincludedir = $(pkgincludedir)
sceneinclude_HEADERS = driver/include/rtaccel/scene.h
pkgconfig_DATA += driver/scene/rtaccel-scene.pc

lib_LTLIBRARIES += librtaccel-scene.la
librtaccel_scene_la_SOURCES =
librtaccel_scene_la_LIBADD = $(SCENE_INTERNALS) librtaccel.la
librtaccel_scene_la_LDFLAGS = -version-info 0:0:0 -no-undefined
librtaccel_scene_la_LDFLAGS += -Wl,--version-script=$(srcdir)/driver/scene/librtaccel-scene.map
EXTRA_librtaccel_scene_la_DEPENDENCIES = driver/scene/librtaccel-scene.map
endif
