pkginclude_HEADERS = \
	driver/include/rtaccel/abi.h \
	driver/include/rtaccel/device.h \
	driver/include/rtaccel/dxr.h \
	driver/include/rtaccel/pipeline.h \
	driver/include/rtaccel/points.h \
	driver/include/rtaccel/query.h \
	driver/include/rtaccel/queue.h \
	driver/include/rtaccel/replay.h \
	driver/include/rtaccel/rtaccel.h \
	driver/include/rtaccel/structure.h

pkgconfig_DATA = driver/rtaccel.pc

lib_LTLIBRARIES = librtaccel.la
librtaccel_la_SOURCES =
librtaccel_la_LIBADD = $(DRIVER_PARTS) -lm
librtaccel_la_LDFLAGS = -version-info 1:0:1 -no-undefined -pthread
librtaccel_la_LDFLAGS += -Wl,--version-script=$(srcdir)/driver/librtaccel.map
EXTRA_librtaccel_la_DEPENDENCIES = driver/librtaccel.map
EXTRA_DIST += driver/librtaccel.map
