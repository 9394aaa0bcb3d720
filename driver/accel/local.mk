noinst_LTLIBRARIES += driver/accel/libaccel.la
DRIVER_PARTS += driver/accel/libaccel.la
driver_accel_libaccel_la_CPPFLAGS = $(AM_CPPFLAGS) $(ZLIB_CFLAGS)
driver_accel_libaccel_la_LIBADD = $(ZLIB_LIBS)
driver_accel_libaccel_la_SOURCES = \
	driver/accel/accel.h \
	driver/accel/binary.c \
	driver/accel/binary.h \
	driver/accel/blocks.c \
	driver/accel/bottom.c \
	driver/accel/bottom.h \
	driver/accel/build.c \
	driver/accel/collapse.c \
	driver/accel/collinear.c \
	driver/accel/collinear.h \
	driver/accel/decode.c \
	driver/accel/fit.c \
	driver/accel/geometry.c \
	driver/accel/geometry.h \
	driver/accel/image.c \
	driver/accel/image.h \
	driver/accel/inputs.c \
	driver/accel/inputs.h \
	driver/accel/instance.c \
	driver/accel/instance.h \
	driver/accel/instances.c \
	driver/accel/load-bottom.c \
	driver/accel/load-top.c \
	driver/accel/load.c \
	driver/accel/load.h \
	driver/accel/morton.c \
	driver/accel/order.c \
	driver/accel/pairs.c \
	driver/accel/pairs.h \
	driver/accel/reinsert.c \
	driver/accel/sah.c \
	driver/accel/scan.c \
	driver/accel/serialize.c \
	driver/accel/serialized.h \
	driver/accel/shape.c \
	driver/accel/shape.h \
	driver/accel/top.c \
	driver/accel/top.h \
	driver/accel/vector.h \
	driver/accel/work.c \
	driver/accel/work.h
