noinst_LTLIBRARIES += driver/core/libcore.la
DRIVER_PARTS += driver/core/libcore.la
driver_core_libcore_la_SOURCES = \
	driver/core/api-buffer.c \
	driver/core/api-device.c \
	driver/core/api-queue.c \
	driver/core/api-structure.c \
	driver/core/backends.c \
	driver/core/backends.h \
	driver/core/cmd-build.c \
	driver/core/cmd-copy-structure.c \
	driver/core/cmd-memory.c \
	driver/core/cmd-postbuild.c \
	driver/core/cmd-postbuild.h \
	driver/core/cmd-trace.c \
	driver/core/cmd-trace.h \
	driver/core/difference.c \
	driver/core/difference.h \
	driver/core/drafts.c \
	driver/core/drafts.h \
	driver/core/engine.c \
	driver/core/engine.h \
	driver/core/handle.h \
	driver/core/heap.c \
	driver/core/heap.h \
	driver/core/port.c \
	driver/core/port.h \
	driver/core/ranges.c \
	driver/core/ranges.h \
	driver/core/registry.c \
	driver/core/registry.h \
	driver/core/rings.c \
	driver/core/rings.h \
	driver/core/site.c \
	driver/core/site.h \
	driver/core/transfer.c \
	driver/core/transfer.h \
	driver/core/verify.c \
	driver/core/verify.h
