/* SPDX-License-Identifier: MIT */
/* The host controller and the cable: queues of transfers, moved a packet at a time. */
#ifndef VBOARD_BUS_H
#define VBOARD_BUS_H

#include <linux/usbdevice_fs.h>

#include "board.h"
#include "faults.h"

struct transfer {
	struct usbdevfs_urb *urb;
	uint8_t *buffer;
	picoseconds due; /* once it is done: when the host hears of that */
};

struct bus {
	struct board board;
	struct faults faults;
	picoseconds host_delay;
	GQueue in, out, done; /* of struct transfer */
	uint64_t bytes_in, bytes_out;
	unsigned int most_in_flight[2]; /* OUT, IN */
	unsigned int packets;
	gint64 unplugged_at; /* in real time, or zero */
};

/* A control transfer is done at once. */
void bus_submit(struct bus *bus, struct transfer *transfer);
void bus_finish(struct bus *bus, GQueue *queue, struct transfer *transfer, int status);

/* Whether the cable has been pulled, and the kernel has heard of that from the hub. */
bool bus_disconnected(const struct bus *bus);

/* Lets a little board time pass. */
void bus_step(struct bus *bus);

#endif
