// SPDX-License-Identifier: MIT
/*
 * Vendor and product IDs are those of countless other devices, so they only say
 * whose strings are worth reading. Nothing here claims or writes to a device.
 */
#include "usb/discover.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "base/error.h"

/* Returns whether it keeps @board's handle. */
typedef bool board_visitor(const struct rta_usb_board *board, void *context);

static void read_string(libusb_device_handle *handle, uint8_t index, char *text, int size)
{
	if (!index || libusb_get_string_descriptor_ascii(handle, index, (uint8_t *)text, size) < 0)
		*text = '\0';
	for (; *text; text++)
		if (!isprint((unsigned char)*text))
			*text = '?';
}

/* Returns the libusb error of a device that could not be examined, if there was one. */
static int visit_chips(libusb_context *usb, board_visitor *visit, void *context)
{
	libusb_device **devices;
	ssize_t count = libusb_get_device_list(usb, &devices);
	int trouble = 0;

	if (count < 0)
		return count;
	for (ssize_t i = 0; i < count; i++) {
		struct libusb_device_descriptor descriptor;
		struct rta_usb_board board;
		int ret;

		libusb_get_device_descriptor(devices[i], &descriptor);
		board.chip = rta_ftdi_identify(&descriptor);
		if (!board.chip)
			continue;
		ret = libusb_open(devices[i], &board.handle);
		if (ret) {
			trouble = ret;
			continue;
		}
		read_string(board.handle, descriptor.iProduct, board.product,
			    sizeof(board.product));
		read_string(board.handle, descriptor.iSerialNumber, board.serial,
			    sizeof(board.serial));
		if (!visit(&board, context))
			libusb_close(board.handle);
	}
	libusb_free_device_list(devices, true);
	return trouble;
}

static bool labelled(const struct rta_usb_board *board)
{
	return strstr(board->product, "rtaccel");
}

/* As it left the factory. It may hold anyone's design, so only its owner can choose it. */
static bool plain_ulx3s(const struct rta_usb_board *board)
{
	return strstr(board->product, "ULX3S") && !labelled(board);
}

void rta_usb_describe(const struct rta_usb_board *board, char *text, size_t size)
{
	snprintf(text, size, "%s, over %s", board->product, board->chip->link_name);
}

struct listing {
	rta_device_visitor *visit;
	void *context;
};

static bool list_board(const struct rta_usb_board *board, void *context)
{
	const struct listing *listing = context;
	char name[sizeof("usb:") + sizeof(board->serial)], description[128];

	if (labelled(board) || plain_ulx3s(board)) {
		snprintf(name, sizeof(name), "usb%s%s", *board->serial ? ":" : "", board->serial);
		rta_usb_describe(board, description, sizeof(description));
		listing->visit(name, description, listing->context);
	}
	return false;
}

void rta_usb_list(rta_device_visitor *visit, void *context)
{
	struct listing listing = { visit, context };
	libusb_context *usb;

	if (libusb_init(&usb))
		return;
	visit_chips(usb, list_board, &listing);
	libusb_exit(usb);
}

struct search {
	const char *serial;
	struct rta_usb_board best, suggestion;
};

static bool consider_board(const struct rta_usb_board *board, void *context)
{
	struct search *search = context;
	struct rta_usb_board *best = &search->best;

	if (plain_ulx3s(board))
		search->suggestion = *board;
	if (search->serial ? strcmp(search->serial, board->serial) != 0 : !labelled(board))
		return false;
	if (best->handle && (board->chip->slow || !best->chip->slow))
		return false;
	libusb_close(best->handle);
	*best = *board;
	return true;
}

int rta_usb_find(libusb_context *usb, const char *serial, struct rta_usb_board *board,
		 struct rta_error *error)
{
	struct search search = { .serial = serial };
	int trouble = visit_chips(usb, consider_board, &search);

	*board = search.best;
	if (board->handle)
		return 0;
	if (trouble)
		return rta_usb_fail(error, trouble, "looking for the board");
	if (serial)
		return rta_fail(error, -ENODEV,
				"no board has the serial number %s: \"rtaccel devices\" lists them",
				serial);
	if (*search.suggestion.serial)
		return rta_fail(
			error, -ENODEV,
			"no board is labelled rtaccel; if you have run make program on the ULX3S that is attached, use the device usb:%s",
			search.suggestion.serial);
	return rta_fail(error, -ENODEV,
			"no board found: plug one in, or run the program under rtaccel-vboard");
}
