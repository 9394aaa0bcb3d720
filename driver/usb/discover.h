/* SPDX-License-Identifier: MIT */
/* Finding boards by their USB IDs and strings alone. */
#ifndef RTA_USB_DISCOVER_H
#define RTA_USB_DISCOVER_H

#include "usb/ftdi.h"

struct rta_usb_board {
	libusb_device_handle *handle; /* open, but not claimed */
	const struct rta_ftdi_chip *chip;
	char product[64], serial[64];
};

void rta_usb_list(rta_device_visitor *visit, void *context);

/*
 * Opens the chip with @serial, or if that is NULL one whose product string
 * holds "rtaccel", a fast one before a slow one. Close board->handle after use.
 */
int rta_usb_find(libusb_context *usb, const char *serial, struct rta_usb_board *board,
		 struct rta_error *error);

void rta_usb_describe(const struct rta_usb_board *board, char *text, size_t size);

#endif
