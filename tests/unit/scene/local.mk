EXTRA_DIST += \
	tests/unit/scene/files.sh \
	tests/unit/scene/samples \
	tests/unit/scene/support.py \
	tests/unit/scene/test_alpha.py \
	tests/unit/scene/test_formats.py \
	tests/unit/scene/test_gltf.py \
	tests/unit/scene/test_origin.py \
	tests/unit/scene/test_rays.py

if HAVE_COMMAND
TESTS += tests/unit/scene/files.sh
endif

if HAVE_SCENE
if HAVE_CMOCKA
check_PROGRAMS += tests/unit/scene/library tests/unit/scene/mesh-files
TESTS += tests/unit/scene/library tests/unit/scene/mesh-files
tests_unit_scene_library_LDADD = $(SCENE_INTERNALS) librtaccel.la $(CMOCKA_LIBS)
tests_unit_scene_mesh_files_LDADD = $(tests_unit_scene_library_LDADD)
endif
endif
