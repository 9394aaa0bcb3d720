/* SPDX-License-Identifier: MIT */
/* Running a program's cmocka tests once on each device. Include this in one file. */
#ifndef TESTS_SUPPORT_DEVICES_H
#define TESTS_SUPPORT_DEVICES_H

#include "config.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include <cmocka.h>

#include "support.h"

static struct rta_device *device;

static inline bool on_rtl(void)
{
	return rta_device_identity(device)->device_class == RTA_CLASS_RTL;
}

/* A lone ray is slow in simulation, so tests do less there unless THOROUGH is set. */
static inline bool is_abridged(void)
{
	return on_rtl() && !getenv("THOROUGH");
}

/* Uses the devices that the command line names, or else each kernel and sim. */
static inline int run_on_devices(char **argv, const struct CMUnitTest *tests, size_t count)
{
	static char *usual[] = {
		"soft:isa=portable",
		"soft:isa=avx2",
		"soft:isa=avx512",
		"soft:isa=neon",
#ifdef HAVE_VERILATOR
		"sim",
#endif
		NULL,
	};
	int failures = 0;

	for (char **name = argv[1] ? &argv[1] : usual; *name; name++) {
		device = open_if_supported(*name);
		if (!device)
			continue;
		printf("%s\n", *name);
		failures += _cmocka_run_group_tests(*name, tests, count, NULL, NULL);
		rta_device_close(device);
	}
	return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}

#endif
