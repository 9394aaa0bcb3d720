noinst_LTLIBRARIES += driver/pipeline/libpipeline.la
DRIVER_PARTS += driver/pipeline/libpipeline.la
driver_pipeline_libpipeline_la_SOURCES = \
	driver/pipeline/backlog.c \
	driver/pipeline/backlog.h \
	driver/pipeline/batch.c \
	driver/pipeline/batch.h \
	driver/pipeline/dispatch.c \
	driver/pipeline/lookahead.c \
	driver/pipeline/lookahead.h \
	driver/pipeline/pass.c \
	driver/pipeline/pass.h \
	driver/pipeline/ray-query.c \
	driver/pipeline/search.c \
	driver/pipeline/search.h \
	driver/pipeline/shaders.c \
	driver/pipeline/shaders.h \
	driver/pipeline/slices.c \
	driver/pipeline/slices.h \
	driver/pipeline/space.c \
	driver/pipeline/space.h \
	driver/pipeline/trace-all.c
