/* SPDX-License-Identifier: MIT */
/* What VFIO or UIO lends to a process: a device's registers, its interrupt, and memory for DMA. */
#ifndef RTA_VFIO_KERNEL_H
#define RTA_VFIO_KERNEL_H

#include "vfio/discover.h"

/* The memory that a device can reach. */
struct rta_window {
	char *bytes;
	uint64_t bus_address, size;
};

/* Each of the two embeds this in its own state. */
struct rta_kernel {
	const struct rta_kernel_ops *ops;
	void *registers;
	int interrupt; /* becomes readable */
	struct rta_window window;
};

struct rta_kernel_ops {
	/* Leaves the window empty: the last user may have left the device running. */
	int (*open)(const struct rta_bus_device *device, struct rta_kernel **kernel,
		    struct rta_error *error);
	void (*close)(struct rta_kernel *kernel);

	/* Makes a window of at most @size bytes, for a bus of @address_bits. */
	int (*open_window)(struct rta_kernel *kernel, uint64_t size, unsigned int address_bits,
			   struct rta_error *error);

	/* Takes the interrupt that has come, and lets the next one through. */
	void (*rearm)(struct rta_kernel *kernel);

	/*
	 * With these the window is ordinary memory, of which the device reaches only
	 * what is mapped. Without them it is device memory, for rta_mmio_copy() alone.
	 */
	int (*map)(struct rta_kernel *kernel, uint64_t offset, uint64_t size,
		   struct rta_error *error);
	void (*unmap)(struct rta_kernel *kernel, uint64_t offset, uint64_t size);

	/* Resets the whole function, if the kernel knows how. It is optional. */
	bool (*reset)(struct rta_kernel *kernel);
};

extern const struct rta_kernel_ops rta_vfio_kernel, rta_uio_kernel;

#endif
