noinst_LTLIBRARIES += driver/pipeline/libpipeline.la
DRIVER_PARTS += driver/pipeline/libpipeline.la
driver_pipeline_libpipeline_la_LIBADD = $(BOOST_CONTEXT_LIBS)
driver_pipeline_libpipeline_la_SOURCES = \
	driver/pipeline/backlog.c \
	driver/pipeline/backlog.h \
	driver/pipeline/batch.c \
	driver/pipeline/batch.h \
	driver/pipeline/coroutines.c \
	driver/pipeline/coroutines.h \
	driver/pipeline/count-hits.c \
	driver/pipeline/dispatch-rays.c \
	driver/pipeline/dispatch.c \
	driver/pipeline/fiber.c \
	driver/pipeline/fiber.h \
	driver/pipeline/forecast.c \
	driver/pipeline/forecast.h \
	driver/pipeline/lookahead.c \
	driver/pipeline/lookahead.h \
	driver/pipeline/pass.c \
	driver/pipeline/pass.h \
	driver/pipeline/pipeline.c \
	driver/pipeline/pipeline.h \
	driver/pipeline/query-set.c \
	driver/pipeline/ray-query.c \
	driver/pipeline/ray-query.h \
	driver/pipeline/scratch.h \
	driver/pipeline/search.h \
	driver/pipeline/shader-calls.c \
	driver/pipeline/shader-query.c \
	driver/pipeline/shaders.c \
	driver/pipeline/shaders.h \
	driver/pipeline/slices.c \
	driver/pipeline/slices.h \
	driver/pipeline/space.c \
	driver/pipeline/space.h \
	driver/pipeline/system-values.c \
	driver/pipeline/team.c \
	driver/pipeline/team.h \
	driver/pipeline/trace-all.c \
	driver/pipeline/wave.c \
	driver/pipeline/wave.h
