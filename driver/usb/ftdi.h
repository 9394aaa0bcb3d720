/* SPDX-License-Identifier: MIT */
/* The two FTDI chips that can lead to a board, and how to set them up. */
#ifndef RTA_USB_FTDI_H
#define RTA_USB_FTDI_H

#include <libusb.h>

#include <rtaccel/device.h>

#define RTA_FTDI_INTERFACE 0
#define RTA_FTDI_ENDPOINT_IN 0x81
#define RTA_FTDI_ENDPOINT_OUT 0x02
#define RTA_FTDI_STATUS_BYTES 2 /* at the start of every IN packet */

struct rta_ftdi_chip {
	uint16_t product_id;
	const char *link_name;
	bool slow;

	/* Leaves a claimed chip carrying the link's bytes, with empty buffers. */
	int (*start)(libusb_device_handle *handle, struct rta_error *error);
};

/* NULL if the device is neither. */
const struct rta_ftdi_chip *rta_ftdi_identify(const struct libusb_device_descriptor *descriptor);

/* Turns a libusb error, met while @doing something, into an errno and a message. */
int rta_usb_fail(struct rta_error *error, int libusb_error, const char *doing);

/*
 * When the cable is pulled, transfers first fail as they would on a bad wire. Only when the hub has
 * reported it does the kernel know better. This waits for that, unless the chip answers.
 */
bool rta_usb_unplugged(libusb_device_handle *handle);

#endif
