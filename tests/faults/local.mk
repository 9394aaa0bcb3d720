
if HAVE_CMOCKA
check_PROGRAMS += tests/faults/allocations
TESTS += tests/faults/allocations
tests_faults_allocations_LDADD = tests/unit/core/librig.la $(DRIVER_INTERNALS)
tests_faults_allocations_LDFLAGS = -Wl,--wrap=malloc,--wrap=calloc,--wrap=aligned_alloc \
	-Wl,--wrap=strdup,--wrap=realloc,--wrap=reallocarray,--wrap=free
endif
include tests/faults/usb.mk
include tests/faults/fuzz.mk
