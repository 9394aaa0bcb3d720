noinst_LTLIBRARIES += driver/easy/libeasy.la
DRIVER_PARTS += driver/easy/libeasy.la
driver_easy_libeasy_la_SOURCES = \
	driver/easy/build.c \
	driver/easy/compacted.c \
	driver/easy/compacted.h \
	driver/easy/meshes.c \
	driver/easy/meshes.h
