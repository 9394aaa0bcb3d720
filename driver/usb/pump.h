/* SPDX-License-Identifier: MIT */
/* Moves a link's bytes through an FTDI chip, with several transfers in flight each way. */
#ifndef RTA_USB_PUMP_H
#define RTA_USB_PUMP_H

#include "usb/ftdi.h"
#include "usb/link.h"

#define RTA_PUMP_READS 32
#define RTA_PUMP_WRITES 8

struct rta_pump_slot {
	struct rta_pump *pump;
	struct libusb_transfer *transfer;
	bool in_flight;
};

/* All work happens in the thread that calls, during the call. */
struct rta_pump {
	libusb_context *usb;
	struct rta_link *link;
	int packet_size;
	struct rta_pump_slot reads[RTA_PUMP_READS], writes[RTA_PUMP_WRITES];
	unsigned int writing; /* transfers in flight */
	uint64_t packets_read, bytes_read;
	struct rta_error failure; /* the first since the last rta_pump_stop() */
	bool stopping;
};

/* @pump starts as zeros. Free it even if this fails. */
int rta_pump_init(struct rta_pump *pump, libusb_context *usb, libusb_device_handle *handle,
		  struct rta_link *link, struct rta_error *error);
void rta_pump_free(struct rta_pump *pump);

/* Submits the reads, and what the link has to send. rta_pump_run() reports any failure. */
void rta_pump_submit(struct rta_pump *pump);

/* Does that, and handles what completes within @wait_ms. */
int rta_pump_run(struct rta_pump *pump, unsigned int wait_ms, struct rta_error *error);

/* Takes back every transfer, and forgets any failure. */
void rta_pump_stop(struct rta_pump *pump);

#endif
