# The executable specification. It needs nothing of the driver but its headers.
check_LTLIBRARIES += tests/support/libreference.la
tests_support_libreference_la_LIBADD = -lm
tests_support_libreference_la_SOURCES = \
	tests/support/formats.h \
	tests/support/reference-scene.c \
	tests/support/reference.c \
	tests/support/reference.h \
	tests/support/support.h

# Scenes and rays, for tests that also link the library.
check_LTLIBRARIES += tests/support/libscenes.la
tests_support_libscenes_la_LIBADD = tests/support/libreference.la
tests_support_libscenes_la_SOURCES = \
	tests/support/cube-node.h \
	tests/support/devices.h \
	tests/support/generate-rays.c \
	tests/support/generate-scene.c \
	tests/support/generate.h \
	tests/support/postbuild.h \
	tests/support/random.h \
	tests/support/scene-build.c \
	tests/support/scene.c \
	tests/support/scene.h \
	tests/support/shapes.c \
	tests/support/shapes.h

SCENE_LIBS = tests/support/libscenes.la librtaccel.la -lm
