noinst_LTLIBRARIES += driver/accel/libaccel.la
DRIVER_PARTS += driver/accel/libaccel.la
driver_accel_libaccel_la_CPPFLAGS = $(AM_CPPFLAGS) $(ZLIB_CFLAGS)
driver_accel_libaccel_la_LIBADD = $(ZLIB_LIBS)
driver_accel_libaccel_la_SOURCES = \
	driver/accel/accel.h \
	driver/accel/blas-update.c \
	driver/accel/blas-update.h \
	driver/accel/blas.c \
	driver/accel/blas.h \
	driver/accel/build.c \
	driver/accel/bvh.c \
	driver/accel/bvh.h \
	driver/accel/bvh2.c \
	driver/accel/bvh2.h \
	driver/accel/collapse.c \
	driver/accel/collapse.h \
	driver/accel/collinear.c \
	driver/accel/collinear.h \
	driver/accel/decode.c \
	driver/accel/decode.h \
	driver/accel/deserialize.c \
	driver/accel/geometry.c \
	driver/accel/geometry.h \
	driver/accel/image.c \
	driver/accel/image.h \
	driver/accel/inputs.c \
	driver/accel/inputs.h \
	driver/accel/instance.c \
	driver/accel/instance.h \
	driver/accel/instances.c \
	driver/accel/instances.h \
	driver/accel/job.c \
	driver/accel/job.h \
	driver/accel/leaves.c \
	driver/accel/leaves.h \
	driver/accel/load-blas.c \
	driver/accel/load-blas.h \
	driver/accel/load-tlas.c \
	driver/accel/load-tlas.h \
	driver/accel/morton.c \
	driver/accel/morton.h \
	driver/accel/order.c \
	driver/accel/order.h \
	driver/accel/pairs.c \
	driver/accel/pairs.h \
	driver/accel/primref.h \
	driver/accel/reader.c \
	driver/accel/reader.h \
	driver/accel/refit.c \
	driver/accel/refit.h \
	driver/accel/reinsert.c \
	driver/accel/reinsert.h \
	driver/accel/sah.c \
	driver/accel/sah.h \
	driver/accel/serialize.c \
	driver/accel/serialized.c \
	driver/accel/serialized.h \
	driver/accel/tlas.c \
	driver/accel/tlas.h \
	driver/accel/topology.c \
	driver/accel/topology.h \
	driver/accel/validate.c \
	driver/accel/validate.h \
	driver/accel/vector.h \
	driver/accel/work.c \
	driver/accel/work.h
