// SPDX-License-Identifier: MIT
/* Asynchronous bulk transfers. They have no time-outs: the caller watches for progress. */
#include "usb/pump.h"

#include <stdlib.h>

#include "base/error.h"

/*
 * A multiple of every packet size, or a read could overflow. It is small because
 * the credit in a read is of no use until the whole of it has completed.
 */
#define READ_BYTES 2048
#define WRITE_BYTES 8192

static int transfer_error(enum libusb_transfer_status status)
{
	switch (status) {
	case LIBUSB_TRANSFER_NO_DEVICE:
		return LIBUSB_ERROR_NO_DEVICE;
	case LIBUSB_TRANSFER_STALL:
		return LIBUSB_ERROR_PIPE;
	case LIBUSB_TRANSFER_OVERFLOW:
		return LIBUSB_ERROR_OVERFLOW;
	default:
		return LIBUSB_ERROR_IO;
	}
}

/* Returns whether the transfer's outcome is still of use. */
static bool retire(struct rta_pump_slot *slot, const char *doing)
{
	struct rta_pump *pump = slot->pump;

	slot->in_flight = false;
	if (pump->stopping || pump->failure.code)
		return false;
	if (slot->transfer->status != LIBUSB_TRANSFER_COMPLETED)
		rta_usb_fail(&pump->failure, transfer_error(slot->transfer->status), doing);
	return !pump->failure.code;
}

static void submit(struct rta_pump_slot *slot)
{
	int ret = libusb_submit_transfer(slot->transfer);

	/* Even a lack of memory loses bytes here, so it must not look like a harmless -ENOMEM. */
	if (ret)
		rta_usb_fail(&slot->pump->failure,
			     ret == LIBUSB_ERROR_NO_MEM ? LIBUSB_ERROR_IO : ret,
			     "starting a transfer");
	slot->in_flight = !ret;
}

static void read_done(struct libusb_transfer *transfer)
{
	struct rta_pump_slot *slot = transfer->user_data;
	struct rta_pump *pump = slot->pump;

	if (!retire(slot, "reading"))
		return;
	for (int start = 0; start < transfer->actual_length; start += pump->packet_size) {
		int size = MIN(pump->packet_size, transfer->actual_length - start) -
			   RTA_FTDI_STATUS_BYTES;

		pump->packets_read++;
		if (size <= 0)
			continue;
		pump->bytes_read += size;
		if (rta_link_input(pump->link, transfer->buffer + start + RTA_FTDI_STATUS_BYTES,
				   size, &pump->failure))
			return;
	}
}

static void write_done(struct libusb_transfer *transfer)
{
	struct rta_pump_slot *slot = transfer->user_data;

	slot->pump->writing--;
	retire(slot, "writing");
}

static int init_slot(struct rta_pump *pump, struct rta_pump_slot *slot,
		     libusb_device_handle *handle, bool reads)
{
	int size = reads ? READ_BYTES : WRITE_BYTES;

	slot->pump = pump;
	slot->transfer = libusb_alloc_transfer(0);
	if (!slot->transfer)
		return -ENOMEM;
	libusb_fill_bulk_transfer(slot->transfer, handle,
				  reads ? RTA_FTDI_ENDPOINT_IN : RTA_FTDI_ENDPOINT_OUT,
				  calloc(1, size), size, reads ? read_done : write_done, slot, 0);
	slot->transfer->flags = LIBUSB_TRANSFER_FREE_BUFFER;
	return slot->transfer->buffer ? 0 : -ENOMEM;
}

int rta_pump_init(struct rta_pump *pump, libusb_context *usb, libusb_device_handle *handle,
		  struct rta_link *link, struct rta_error *error)
{
	pump->usb = usb;
	pump->link = link;
	pump->packet_size =
		libusb_get_max_packet_size(libusb_get_device(handle), RTA_FTDI_ENDPOINT_IN);
	if (pump->packet_size <= RTA_FTDI_STATUS_BYTES)
		return rta_fail(error, -ENODEV, "the device lacks an FTDI chip's endpoints");

	for (int i = 0; i < RTA_PUMP_READS; i++)
		if (init_slot(pump, &pump->reads[i], handle, true))
			return rta_fail_memory(error);
	for (int i = 0; i < RTA_PUMP_WRITES; i++)
		if (init_slot(pump, &pump->writes[i], handle, false))
			return rta_fail_memory(error);
	return 0;
}

void rta_pump_free(struct rta_pump *pump)
{
	rta_pump_stop(pump);
	for (int i = 0; i < RTA_PUMP_READS; i++)
		libusb_free_transfer(pump->reads[i].transfer);
	for (int i = 0; i < RTA_PUMP_WRITES; i++)
		libusb_free_transfer(pump->writes[i].transfer);
}

void rta_pump_submit(struct rta_pump *pump)
{
	for (int i = 0; i < RTA_PUMP_READS && !pump->failure.code; i++)
		if (!pump->reads[i].in_flight)
			submit(&pump->reads[i]);

	for (int i = 0; i < RTA_PUMP_WRITES && !pump->failure.code; i++) {
		struct rta_pump_slot *slot = &pump->writes[i];

		if (slot->in_flight)
			continue;
		slot->transfer->length =
			rta_link_output(pump->link, slot->transfer->buffer, WRITE_BYTES);
		if (!slot->transfer->length)
			return;
		submit(slot);
		pump->writing += slot->in_flight;
	}
}

static int handle_events(struct rta_pump *pump, unsigned int wait_ms)
{
	struct timeval wait = { wait_ms / 1000, wait_ms % 1000 * 1000 };
	int ret = libusb_handle_events_timeout(pump->usb, &wait);

	return ret == LIBUSB_ERROR_INTERRUPTED ? 0 : ret;
}

int rta_pump_run(struct rta_pump *pump, unsigned int wait_ms, struct rta_error *error)
{
	int ret;

	rta_pump_submit(pump);
	ret = pump->failure.code ? 0 : handle_events(pump, wait_ms);
	if (pump->failure.code)
		return rta_fail(error, pump->failure.code, "%s", pump->failure.message);
	return ret ? rta_usb_fail(error, ret, "waiting for the board") : 0;
}

/* Returns whether any is still in flight. */
static bool cancel_slots(struct rta_pump_slot *slots, int count)
{
	bool any = false;

	for (int i = 0; i < count; i++) {
		if (slots[i].in_flight)
			libusb_cancel_transfer(slots[i].transfer);
		any |= slots[i].in_flight;
	}
	return any;
}

void rta_pump_stop(struct rta_pump *pump)
{
	pump->stopping = true;
	while (cancel_slots(pump->writes, RTA_PUMP_WRITES) ||
	       cancel_slots(pump->reads, RTA_PUMP_READS))
		handle_events(pump, 100);
	pump->stopping = false;
	pump->failure.code = 0;
}
