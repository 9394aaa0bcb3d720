// SPDX-License-Identifier: MIT
/*
 * A device behind uio_pdrv_genirq or uio_pci_generic. Its first map is the registers. Its second is
 * the window: a reserved region of an SoC's memory, or a PCI card's own.
 */
#include <fcntl.h>
#include <linux/pci_regs.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/error.h"
#include "base/util.h"
#include "vfio/kernel.h"
#include "vfio/registers.h"

enum {
	REGISTER_MAP,
	MEMORY_MAP
};

struct uio {
	struct rta_kernel kernel;
	struct rta_bus_device device;
	int pci_config;
};

static struct uio *to_uio(struct rta_kernel *kernel)
{
	return container_of(kernel, struct uio, kernel);
}

static bool map_attribute(const struct uio *uio, int index, const char *name, uint64_t *value)
{
	char path[NAME_MAX + 64];

	snprintf(path, sizeof(path), "uio/%s/maps/map%d/%s", uio->device.uio, index, name);
	return rta_sysfs_number(&uio->device, path, value);
}

/* Maps at most @size bytes. The offset of mmap() selects the map, in pages. */
static int open_map(const struct uio *uio, int index, uint64_t size, struct rta_window *map,
		    struct rta_error *error)
{
	const long page = sysconf(_SC_PAGESIZE);
	const char *role = index == REGISTER_MAP ? "registers" : "reserved memory";
	uint64_t offset;
	void *bytes;

	if (!map_attribute(uio, index, "addr", &map->bus_address) ||
	    !map_attribute(uio, index, "size", &map->size) ||
	    !map_attribute(uio, index, "offset", &offset))
		return rta_fail(error, -ENODEV,
				"%s has no map %d for its %s; docs/integration.md shows the node",
				uio->device.uio, index, role);
	if (offset || map->bus_address % page)
		return rta_fail(error, -ENODEV, "the %s must start at a page", role);
	map->size = MIN(map->size, size);
	bytes = mmap(NULL, map->size, PROT_READ | PROT_WRITE, MAP_SHARED, uio->kernel.interrupt,
		     index * page);
	if (bytes == MAP_FAILED)
		return rta_fail(error, -EIO, "cannot map the %s: %s", role, strerror(errno));
	map->bytes = bytes;
	return 0;
}

/* uio_pci_generic masks INTx in the command register, and leaves unmasking to the program. */
static bool unmask_intx(int config)
{
	uint16_t command;

	if (pread(config, &command, sizeof(command), PCI_COMMAND) != sizeof(command))
		return false;
	command &= ~PCI_COMMAND_INTX_DISABLE;
	return pwrite(config, &command, sizeof(command), PCI_COMMAND) == sizeof(command);
}

static bool unmask(const struct uio *uio)
{
	const uint32_t on = 1;

	if (uio->device.is_pci)
		return unmask_intx(uio->pci_config);
	return write(uio->kernel.interrupt, &on, sizeof(on)) == sizeof(on);
}

static int take_device(struct uio *uio, struct rta_error *error)
{
	struct rta_window registers = { 0 };
	char path[NAME_MAX + 16];
	int ret;

	snprintf(path, sizeof(path), "/dev/%s", uio->device.uio);
	uio->kernel.interrupt = rta_dev_open(path, error);
	if (uio->kernel.interrupt < 0)
		return uio->kernel.interrupt;
	/* UIO itself lets in any number of programs. */
	if (flock(uio->kernel.interrupt, LOCK_EX | LOCK_NB))
		return rta_fail(error, -EBUSY, "another program is using %s", path);
	if (uio->device.is_pci) {
		uio->pci_config = rta_sysfs_open(&uio->device, "config", O_RDWR);
		if (uio->pci_config < 0)
			return rta_fail(error, -EACCES,
					"no permission to unmask the interrupt; run \"sudo chown "
					"$USER /sys/bus/pci/devices/%s/config\"",
					uio->device.address);
	}
	if (!unmask(uio))
		return rta_fail(error, -ENODEV, "%s has no interrupt", path);
	ret = open_map(uio, REGISTER_MAP, RTA_SOC_REGISTER_BYTES, &registers, error);
	uio->kernel.registers = registers.bytes;
	return ret;
}

static void uio_close(struct rta_kernel *kernel)
{
	struct uio *uio = to_uio(kernel);

	if (kernel->window.bytes)
		munmap(kernel->window.bytes, kernel->window.size);
	if (kernel->registers)
		munmap(kernel->registers, RTA_SOC_REGISTER_BYTES);
	if (uio->pci_config >= 0)
		close(uio->pci_config);
	if (kernel->interrupt >= 0)
		close(kernel->interrupt);
	free(uio);
}

static int uio_open(const struct rta_bus_device *device, struct rta_kernel **kernel,
		    struct rta_error *error)
{
	struct uio *uio = malloc(sizeof(*uio));
	int ret;

	if (!uio)
		return rta_fail_memory(error);
	*uio = (struct uio){ .kernel.ops = &rta_uio_kernel, .device = *device, .pci_config = -1 };
	ret = take_device(uio, error);
	if (ret)
		uio_close(&uio->kernel);
	else
		*kernel = &uio->kernel;
	return ret;
}

/* The shell itself refuses a region beyond its addresses. */
static int uio_open_window(struct rta_kernel *kernel, uint64_t size, unsigned int address_bits,
			   struct rta_error *error)
{
	const struct uio *uio = to_uio(kernel);
	int ret = open_map(uio, MEMORY_MAP, size, &kernel->window, error);

	(void)address_bits;
	if (uio->device.is_pci)
		kernel->window.bus_address = 0;
	return ret;
}

static void uio_rearm(struct rta_kernel *kernel)
{
	uint32_t count;

	if (read(kernel->interrupt, &count, sizeof(count)) == sizeof(count))
		unmask(to_uio(kernel));
}

const struct rta_kernel_ops rta_uio_kernel = {
	.open = uio_open,
	.close = uio_close,
	.open_window = uio_open_window,
	.rearm = uio_rearm,
};
