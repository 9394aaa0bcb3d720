// SPDX-License-Identifier: MIT
/* Vendor requests for the FT232H as a synchronous FIFO and the FT231X as a UART. */
#include "usb/ftdi.h"

#include <time.h>

#include "base/error.h"
#include "usb/frame.h"

#define FTDI_VENDOR_ID 0x0403
#define REQUEST_TIMEOUT_MS 5000
#define PORT_A 1

/* A hub is asked for changes at least every 256 ms, and the kernel then needs a moment. */
#define DISCONNECT_WAIT_MS 1000
#define DISCONNECT_STEP_MS 10

enum request_code {
	RESET = 0x00,
	SET_FLOW_CONTROL = 0x02,
	SET_BAUD_RATE = 0x03,
	SET_LINE = 0x04,
	SET_EVENT_CHARACTER = 0x06,
	SET_LATENCY = 0x09,
	SET_BIT_MODE = 0x0b,
	READ_EEPROM = 0x90,
};

enum {
	RESET_PORT = 0,
	PURGE_TO_BOARD = 1,
	PURGE_TO_HOST = 2,
	FLOW_RTS_CTS = 0x100,
	BAUD_3M = 0,
	LINE_8N1 = 8,
	EVENT_ENABLE = 0x100,
	LATENCY_MS = 2,
	MODE_AS_EEPROM = 0x00ff,
	MODE_SYNC_FIFO = 0x40ff,
	EEPROM_PORT_TYPE = 0x0f, /* in the first byte */
	EEPROM_245_FIFO = 0x01,
};

struct request {
	uint8_t code;
	uint16_t value, index;
};

int rta_usb_fail(struct rta_error *error, int libusb_error, const char *doing)
{
	switch (libusb_error) {
	case LIBUSB_ERROR_NO_MEM:
		return rta_fail_memory(error);
	case LIBUSB_ERROR_NO_DEVICE:
		return rta_fail(error, -ENODEV, "the board was unplugged");
	case LIBUSB_ERROR_BUSY:
		return rta_fail(error, -EBUSY, "the board is in use by another program");
	case LIBUSB_ERROR_ACCESS:
		return rta_fail(
			error, -EACCES,
			"no permission to open the board: copy 70-rtaccel.rules to /etc/udev/rules.d, and plug it in again");
	case LIBUSB_ERROR_PIPE:
		return rta_fail(error, -EIO, "the board's USB endpoint stalled while %s", doing);
	case LIBUSB_ERROR_TIMEOUT:
		return rta_fail(error, -ETIME, "the board's USB chip timed out while %s", doing);
	default:
		return rta_fail(error, -EIO, "USB failed while %s: %s", doing,
				libusb_strerror(libusb_error));
	}
}

bool rta_usb_unplugged(libusb_device_handle *handle)
{
	const struct timespec step = { .tv_nsec = DISCONNECT_STEP_MS * 1000000L };
	int ret = LIBUSB_ERROR_IO;

	for (int waited = 0; ret == LIBUSB_ERROR_IO && waited < DISCONNECT_WAIT_MS;
	     waited += DISCONNECT_STEP_MS) {
		uint8_t status[2];

		if (waited)
			nanosleep(&step, NULL);
		ret = libusb_control_transfer(handle, LIBUSB_ENDPOINT_IN, LIBUSB_REQUEST_GET_STATUS,
					      0, 0, status, sizeof(status), DISCONNECT_WAIT_MS);
	}
	return ret == LIBUSB_ERROR_NO_DEVICE;
}

static int send_requests(libusb_device_handle *handle, const struct request *requests, size_t count,
			 struct rta_error *error)
{
	for (const struct request *request = requests; request < requests + count; request++) {
		int ret = libusb_control_transfer(handle, LIBUSB_REQUEST_TYPE_VENDOR, request->code,
						  request->value, request->index, NULL, 0,
						  REQUEST_TIMEOUT_MS);

		if (ret < 0)
			return rta_usb_fail(error, ret, "being set up");
	}
	return 0;
}

static int start_fifo(libusb_device_handle *handle, struct rta_error *error)
{
	static const struct request requests[] = {
		{ RESET, RESET_PORT, PORT_A },
		{ SET_BIT_MODE, MODE_AS_EEPROM, PORT_A },
		{ RESET, PURGE_TO_BOARD, PORT_A },
		{ RESET, PURGE_TO_HOST, PORT_A },
		{ SET_LATENCY, LATENCY_MS, PORT_A },
		{ SET_FLOW_CONTROL, 0, FLOW_RTS_CTS | PORT_A },
		{ SET_BIT_MODE, MODE_SYNC_FIFO, PORT_A },
	};
	uint8_t word[2] = { 0 };
	int ret =
		libusb_control_transfer(handle, LIBUSB_REQUEST_TYPE_VENDOR | LIBUSB_ENDPOINT_IN,
					READ_EEPROM, 0, 0, word, sizeof(word), REQUEST_TIMEOUT_MS);

	if (ret < 0)
		return rta_usb_fail(error, ret, "reading its EEPROM");
	if ((word[0] & EEPROM_PORT_TYPE) != EEPROM_245_FIFO)
		return rta_fail(
			error, -EMEDIUMTYPE,
			"the FT232H's EEPROM does not select 245 FIFO mode: write ft232h.conf to it with ftdi_eeprom (docs/board.md)");
	return send_requests(handle, requests, ARRAY_SIZE(requests), error);
}

static int start_uart(libusb_device_handle *handle, struct rta_error *error)
{
	static const struct request requests[] = {
		{ RESET, RESET_PORT, PORT_A },
		{ SET_BIT_MODE, MODE_AS_EEPROM, PORT_A }, /* programming leaves it bit-banging */
		{ SET_BAUD_RATE, BAUD_3M, 0 },
		{ SET_LINE, LINE_8N1, PORT_A },
		{ SET_FLOW_CONTROL, 0, PORT_A },
		{ SET_LATENCY, LATENCY_MS, PORT_A },
		/* The end of a frame then goes to the host without waiting for the timer. */
		{ SET_EVENT_CHARACTER, EVENT_ENABLE | RTA_FRAME_FLAG, PORT_A },
		{ RESET, PURGE_TO_BOARD, PORT_A },
		{ RESET, PURGE_TO_HOST, PORT_A },
	};

	return send_requests(handle, requests, ARRAY_SIZE(requests), error);
}

const struct rta_ftdi_chip *rta_ftdi_identify(const struct libusb_device_descriptor *descriptor)
{
	static const struct rta_ftdi_chip chips[] = {
		{ 0x6014, "FT232H FIFO", false, start_fifo },
		{ 0x6015, "FT231X UART", true, start_uart },
	};

	for (size_t i = 0; i < ARRAY_SIZE(chips); i++)
		if (descriptor->idVendor == FTDI_VENDOR_ID &&
		    descriptor->idProduct == chips[i].product_id)
			return &chips[i];
	return NULL;
}
