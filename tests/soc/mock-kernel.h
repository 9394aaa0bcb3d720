/* SPDX-License-Identifier: MIT */
/*
 * A stand-in for vfio-platform and uio_pdrv_genirq, which Debian's kernel lacks, with the Verilated
 * shell behind it. The linker's --wrap sends the driver's system calls and register accesses here.
 * Time is the shell's clock, and passes only in those calls.
 */
#ifndef TESTS_SOC_MOCK_KERNEL_H
#define TESTS_SOC_MOCK_KERNEL_H

#include "../../sim/vsoc/soc.h"

#define MOCK_ADDRESS "a0000000.rtaccel"
#define MOCK_RESERVED_BASE 0x870000000ULL
#define MOCK_RESERVED_SIZE (8u << 20)

struct mock_kernel {
	struct vsoc soc;

	/* What a test may set. */
	uint64_t read_clocks, wake_clocks; /* that a register read and a wake-up cost */
	int open_errno;			   /* for files in /dev */
	uint64_t pin_limit;		   /* in bytes */
	bool has_reset, unplugged;
	void (*on_sleep)(void);

	/* What it may look at. */
	uint64_t pinned, lowest_iova, interrupts, timeouts, resets;
	uint32_t submitted; /* the last value of the doorbell */
};

extern struct mock_kernel mock;

/* Makes a /sys and a /dev with the device, bound to @driver unless that is NULL, and resets it. */
void mock_boot(const char *driver);

/* Gives a file in the device's sysfs directory new contents, or with NULL removes it. */
void mock_set_attribute(const char *name, const char *text);

/* The byte that the device reaches at a device address. */
void *mock_window(uint32_t address);

/* Empties the IOMMU. */
void mock_unmap_all(void);

void mock_shut_down(void);

#endif
