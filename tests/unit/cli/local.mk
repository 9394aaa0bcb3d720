include docs/examples/local.mk

TESTS += tests/unit/cli/examples.sh
command_scripts = \
	tests/unit/cli/command.sh \
	tests/unit/cli/devices.sh \
	tests/unit/cli/outputs.sh \
	tests/unit/cli/saved.sh
EXTRA_DIST += \
	$(command_scripts) \
	tests/unit/cli/common.sh \
	tests/unit/cli/cube.obj \
	tests/unit/cli/examples.sh \
	tests/unit/cli/nodes-v1.rta \
	tests/unit/cli/nodes.gltf

if HAVE_COMMAND
TESTS += $(command_scripts)

# Without -rpath, libtool would make no shared object of it.
check_LTLIBRARIES += tests/unit/cli/broken-device.la
tests_unit_cli_broken_device_la_SOURCES = tests/unit/cli/broken-device.c
tests_unit_cli_broken_device_la_LIBADD = driver/soft/libsoft.la driver/base/libbase.la -lm
tests_unit_cli_broken_device_la_LDFLAGS = -module -avoid-version -no-undefined -rpath $(pkglibdir)

if HAVE_CMOCKA
check_PROGRAMS += tests/unit/cli/pictures
TESTS += tests/unit/cli/pictures
tests_unit_cli_pictures_LDADD = driver/render/librender.la $(SCENE_INTERNALS) librtaccel.la \
	$(CMOCKA_LIBS)
endif
endif
