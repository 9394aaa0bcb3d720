// SPDX-License-Identifier: MIT
#include "vfio/discover.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "vfio/registers.h"

#define SYSFS_PATH_MAX 1024

static const char *bus_name(bool is_pci)
{
	return is_pci ? "pci" : "platform";
}

static const char *sysfs_path(char path[SYSFS_PATH_MAX], const struct rta_bus_device *device,
			      const char *name)
{
	snprintf(path, SYSFS_PATH_MAX, "/sys/bus/%s/devices/%s/%s", bus_name(device->is_pci),
		 device->address, name);
	return path;
}

int rta_sysfs_open(const struct rta_bus_device *device, const char *name, int flags)
{
	char path[SYSFS_PATH_MAX];

	return open(sysfs_path(path, device, name), flags | O_CLOEXEC);
}

/* Returns the length of the text, which is 0 if there is no such file. */
static size_t read_text(const struct rta_bus_device *device, const char *name, char *text,
			size_t size)
{
	int fd = rta_sysfs_open(device, name, O_RDONLY);
	ssize_t length = fd < 0 ? 0 : read(fd, text, size - 1);

	if (fd >= 0)
		close(fd);
	if (length < 0)
		length = 0;
	text[length] = '\0';
	return length;
}

bool rta_sysfs_number(const struct rta_bus_device *device, const char *name, uint64_t *number)
{
	char text[32], *end;

	read_text(device, name, text, sizeof(text));
	*number = strtoull(text, &end, 0);
	return end != text;
}

void rta_sysfs_link(const struct rta_bus_device *device, const char *name,
		    char target[NAME_MAX + 1])
{
	char path[SYSFS_PATH_MAX], whole[SYSFS_PATH_MAX] = "";

	*target = '\0';
	if (readlink(sysfs_path(path, device, name), whole, sizeof(whole) - 1) > 0)
		snprintf(target, NAME_MAX + 1, "%.*s", NAME_MAX, basename(whole));
}

int rta_dev_open(const char *path, struct rta_error *error)
{
	int fd = open(path, O_RDWR | O_CLOEXEC), code = -errno;

	if (fd >= 0)
		return fd;
	if (code == -EACCES || code == -EPERM)
		return rta_fail(error, -EACCES,
				"no permission to use %s; run \"sudo chown $USER %s\", or add the "
				"udev rule of docs/integration.md",
				path, path);
	if (code == -EBUSY)
		return rta_fail(error, code, "another program is using %s", path);
	return rta_fail(error, code, "cannot open %s: %s", path, strerror(-code));
}

static int is_visible(const struct dirent *entry)
{
	return entry->d_name[0] != '.';
}

/* Calls @visit with each name in a directory, in order, until it returns true. */
static bool for_each_name(const char *path, bool (*visit)(const char *name, void *context),
			  void *context)
{
	struct dirent **entries = NULL;
	int count = scandir(path, &entries, is_visible, alphasort);
	bool done = false;

	for (int i = 0; i < count; i++) {
		done = done || visit(entries[i]->d_name, context);
		free(entries[i]);
	}
	free(entries);
	return done;
}

static bool keep_name(const char *name, void *context)
{
	snprintf(context, NAME_MAX + 1, "%s", name);
	return true;
}

static bool is_core(const struct rta_bus_device *device)
{
	uint64_t class, subsystem;
	char names[256];
	size_t length;

	if (device->is_pci)
		return rta_sysfs_number(device, "class", &class) && class == RTA_SOC_PCI_CLASS &&
		       rta_sysfs_number(device, "subsystem_device", &subsystem) &&
		       subsystem == RTA_SOC_PCI_SUBSYSTEM;
	length = read_text(device, "of_node/compatible", names, sizeof(names));
	for (const char *name = names; name < names + length; name += strlen(name) + 1) {
		if (!strcmp(name, RTA_SOC_COMPATIBLE))
			return true;
	}
	return false;
}

struct search {
	const char *address; /* NULL for any core */
	struct rta_bus_device *device;
	rta_device_visitor *visit; /* NULL to stop at the first */
	void *context;
};

static bool try_device(const char *address, void *context)
{
	const struct search *search = context;
	struct rta_bus_device *device = search->device;
	char path[SYSFS_PATH_MAX], name[NAME_MAX + 16], description[NAME_MAX + 64];

	keep_name(address, device->address);
	if (search->address ? strcmp(address, search->address) != 0 : !is_core(device))
		return false;
	rta_sysfs_link(device, "driver", device->driver);
	*device->uio = '\0';
	for_each_name(sysfs_path(path, device, "uio"), keep_name, device->uio);
	if (!search->visit)
		return true;

	snprintf(name, sizeof(name), "vfio:%s", address);
	snprintf(description, sizeof(description), "the core on the %s bus, bound to %s",
		 device->is_pci ? "PCI" : "platform", *device->driver ? device->driver : "nothing");
	search->visit(name, description, search->context);
	return false;
}

static bool search_buses(struct search *search)
{
	search->device->is_pci = true;
	if (for_each_name("/sys/bus/pci/devices", try_device, search))
		return true;
	search->device->is_pci = false;
	return for_each_name("/sys/bus/platform/devices", try_device, search);
}

void rta_bus_list(rta_device_visitor *visit, void *context)
{
	struct rta_bus_device device;

	search_buses(&(struct search){ NULL, &device, visit, context });
}

int rta_bus_find(const char *address, struct rta_bus_device *device, struct rta_error *error)
{
	const char *bus;

	if (!search_buses(&(struct search){ .address = address, .device = device })) {
		if (address)
			return rta_fail(error, -ENODEV,
					"%s is not in /sys/bus/pci/devices or "
					"/sys/bus/platform/devices",
					address);
		return rta_fail(error, -ENODEV,
				"no core is on the PCI or platform bus; name one as vfio:ADDRESS, "
				"or run this under rtaccel-vsoc");
	}
	if (*device->uio || strstr(device->driver, "vfio-") == device->driver)
		return 0;
	bus = bus_name(device->is_pci);
	if (*device->driver)
		return rta_fail(error, -ENODEV, "%s is bound to %s, not to vfio-%s or UIO",
				device->address, device->driver, bus);
	return rta_fail(error, -ENODEV,
			"%s has no driver; as root, run \"modprobe vfio-%s%s; cd /sys/bus/%s; "
			"echo vfio-%s >devices/%s/driver_override; echo %s >drivers_probe\"",
			device->address, bus, device->is_pci ? "" : " reset_required=0", bus, bus,
			device->address, device->address);
}
