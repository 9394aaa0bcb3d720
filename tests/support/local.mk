# The executable specification. It needs nothing of the driver but its headers.
check_LTLIBRARIES += tests/support/libreference.la
tests_support_libreference_la_LIBADD = -lm
tests_support_libreference_la_SOURCES = \
	tests/support/formats.h \
	tests/support/reference-scene.c \
	tests/support/reference.c \
	tests/support/reference.h \
	tests/support/support.h
