noinst_LTLIBRARIES += driver/core/pipeline/libpipeline.la
DRIVER_PARTS += driver/core/pipeline/libpipeline.la
driver_core_pipeline_libpipeline_la_SOURCES = \
	driver/core/pipeline/backlog.c \
	driver/core/pipeline/backlog.h \
	driver/core/pipeline/batch.c \
	driver/core/pipeline/batch.h \
	driver/core/pipeline/dispatch.c \
	driver/core/pipeline/lookahead.c \
	driver/core/pipeline/lookahead.h \
	driver/core/pipeline/pass.c \
	driver/core/pipeline/pass.h \
	driver/core/pipeline/ray-query.c \
	driver/core/pipeline/search.c \
	driver/core/pipeline/search.h \
	driver/core/pipeline/shaders.c \
	driver/core/pipeline/shaders.h \
	driver/core/pipeline/slices.c \
	driver/core/pipeline/slices.h \
	driver/core/pipeline/space.c \
	driver/core/pipeline/space.h \
	driver/core/pipeline/trace-all.c
