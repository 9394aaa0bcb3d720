# Cameras, pictures and the ray sets of a path tracer, for the command, benchmarks and tests.
if HAVE_COMMAND
noinst_LTLIBRARIES += driver/render/librender.la
driver_render_librender_la_SOURCES = \
	driver/render/arguments.c \
	driver/render/arguments.h \
	driver/render/builtin-build.c \
	driver/render/builtin.c \
	driver/render/builtin.h \
	driver/render/diagnostic.c \
	driver/render/film.c \
	driver/render/film.h \
	driver/render/lighting.c \
	driver/render/lighting.h \
	driver/render/materials.h \
	driver/render/random.h \
	driver/render/ray-sets.c \
	driver/render/ray-sets.h \
	driver/render/render.h \
	driver/render/shaded.c \
	driver/render/surface.c \
	driver/render/surface.h \
	driver/render/tracer.c \
	driver/render/tracer.h \
	driver/render/view.c \
	driver/render/view.h
endif
