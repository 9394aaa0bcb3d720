/* SPDX-License-Identifier: MIT */
/* Finding the core on the PCI and platform buses, through sysfs alone. */
#ifndef RTA_VFIO_DISCOVER_H
#define RTA_VFIO_DISCOVER_H

#include <limits.h>

#include <rtaccel/device.h>

#define RTA_SOC_COMPATIBLE "rtaccel,rta-soc"

/* A device as sysfs shows it. */
struct rta_bus_device {
	bool is_pci;
	char address[NAME_MAX + 1]; /* such as "0000:01:00.0" or "a0000000.rtaccel" */
	char driver[NAME_MAX + 1];  /* "" if it is not bound */
	char uio[NAME_MAX + 1];	    /* such as "uio0"; "" unless the driver is one of UIO's */
};

/* Names each device that has the core's PCI IDs or compatible string. */
void rta_bus_list(rta_device_visitor *visit, void *context);

/*
 * Finds the device at @address, whatever its IDs, or with NULL the first that rta_bus_list() names.
 * It must be bound to VFIO or UIO.
 */
int rta_bus_find(const char *address, struct rta_bus_device *device, struct rta_error *error);

/* These take a @name in the device's directory. */
int rta_sysfs_open(const struct rta_bus_device *device, const char *name, int flags);
bool rta_sysfs_number(const struct rta_bus_device *device, const char *name, uint64_t *number);

/* Gives the last part of the link's target, or "" if there is no link. */
void rta_sysfs_link(const struct rta_bus_device *device, const char *name,
		    char target[NAME_MAX + 1]);

/* Opens a file in /dev. Returns its descriptor, or an errno with advice. */
int rta_dev_open(const char *path, struct rta_error *error);

#endif
