noinst_LTLIBRARIES += driver/soft/libsoft.la
DRIVER_PARTS += driver/soft/libsoft.la
driver_soft_libsoft_la_SOURCES = \
	driver/soft/candidates.c \
	driver/soft/candidates.h \
	driver/soft/canonical.h \
	driver/soft/check.c \
	driver/soft/device.c \
	driver/soft/execute.c \
	driver/soft/job.h \
	driver/soft/soft.h \
	driver/soft/trace.c \
	driver/soft/walk.c
