# Each example prints what the .txt file beside it holds; tests/unit/cli/examples.sh checks that.
examples = docs/examples/inside docs/examples/path-tracer docs/examples/refit \
	docs/examples/shaders docs/examples/triangle
if HAVE_DIRECTX
examples += docs/examples/d3d12
docs_examples_d3d12_CPPFLAGS = $(AM_CPPFLAGS) $(DIRECTX_CFLAGS:-I%=-isystem %)
docs_examples_d3d12_LDADD = librtaccel.la
endif
if HAVE_SCENE
examples += docs/examples/scene-file
docs_examples_scene_file_LDADD = librtaccel-scene.la librtaccel.la
endif
check_PROGRAMS += $(examples)
docs_examples_inside_LDADD = librtaccel.la
docs_examples_path_tracer_LDADD = librtaccel.la -lm
docs_examples_refit_LDADD = librtaccel.la
docs_examples_shaders_LDADD = librtaccel.la -lm
docs_examples_triangle_LDADD = librtaccel.la

examplesdir = $(docdir)/examples
dist_examples_DATA = \
	docs/examples/README.md \
	docs/examples/d3d12.c \
	docs/examples/d3d12.txt \
	docs/examples/example.h \
	docs/examples/garden.h \
	docs/examples/inside.c \
	docs/examples/inside.txt \
	docs/examples/path-tracer.c \
	docs/examples/path-tracer.txt \
	docs/examples/refit.c \
	docs/examples/refit.txt \
	docs/examples/scene-file.c \
	docs/examples/scene-file.obj \
	docs/examples/scene-file.txt \
	docs/examples/shaders.c \
	docs/examples/shaders.txt \
	docs/examples/triangle.c \
	docs/examples/triangle.txt

pythonexamplesdir = $(examplesdir)/python
dist_pythonexamples_DATA = \
	docs/examples/python/cluster.py \
	docs/examples/python/distance_field.png \
	docs/examples/python/distance_field.py \
	docs/examples/python/lidar.png \
	docs/examples/python/lidar.py \
	docs/examples/python/sunlight.png \
	docs/examples/python/sunlight.py \
	docs/examples/python/town.py
