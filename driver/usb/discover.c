// SPDX-License-Identifier: MIT
/*
 * Vendor and product IDs are those of countless other devices, so they only say
 * whose strings are worth reading. The strings come from sysfs, which needs no
 * permission, so only the board itself is ever opened.
 */
#include "usb/discover.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "base/error.h"

#define MAX_HUB_DEPTH 7

/* @board has no handle yet. */
typedef void board_visitor(libusb_device *device, struct rta_usb_board *board, void *context);

/* A device that lacks the string gives an empty one. */
static void read_string(libusb_device *device, const char *name, char *text, int size)
{
	uint8_t ports[MAX_HUB_DEPTH];
	int count = libusb_get_port_numbers(device, ports, MAX_HUB_DEPTH);
	char path[128];
	int length = sprintf(path, "/sys/bus/usb/devices/%u", libusb_get_bus_number(device));
	FILE *file;

	for (int i = 0; i < count; i++)
		length += sprintf(path + length, "%c%u", i ? '.' : '-', ports[i]);
	snprintf(path + length, sizeof(path) - length, "/%s", name);

	file = fopen(path, "re");
	if (!file || !fgets(text, size, file))
		*text = '\0';
	if (file)
		fclose(file);
	text[strcspn(text, "\n")] = '\0';
	for (; *text; text++)
		if (!isprint((unsigned char)*text))
			*text = '?';
}

/* Returns a libusb error. */
static int visit_chips(libusb_context *usb, board_visitor *visit, void *context)
{
	libusb_device **devices;
	ssize_t count = libusb_get_device_list(usb, &devices);

	if (count < 0)
		return count;
	for (ssize_t i = 0; i < count; i++) {
		struct libusb_device_descriptor descriptor;
		struct rta_usb_board board = { 0 };

		libusb_get_device_descriptor(devices[i], &descriptor);
		board.chip = rta_ftdi_identify(&descriptor);
		if (!board.chip)
			continue;
		read_string(devices[i], "product", board.product, sizeof(board.product));
		read_string(devices[i], "serial", board.serial, sizeof(board.serial));
		visit(devices[i], &board, context);
	}
	libusb_free_device_list(devices, true);
	return 0;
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

static void list_board(libusb_device *device, struct rta_usb_board *board, void *context)
{
	const struct listing *listing = context;
	char name[sizeof("usb:") + sizeof(board->serial)], description[128];

	(void)device;
	if (labelled(board) || plain_ulx3s(board)) {
		snprintf(name, sizeof(name), "usb%s%s", *board->serial ? ":" : "", board->serial);
		rta_usb_describe(board, description, sizeof(description));
		listing->visit(name, description, listing->context);
	}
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
	bool saw_unlabelled_fifo;
	int open_error; /* from libusb, for a chip that would have been chosen */
};

static void consider_board(libusb_device *device, struct rta_usb_board *board, void *context)
{
	struct search *search = context;
	struct rta_usb_board *best = &search->best;
	int ret;

	if (plain_ulx3s(board))
		search->suggestion = *board;
	search->saw_unlabelled_fifo |= !board->chip->slow && !labelled(board);
	if (search->serial ? strcmp(search->serial, board->serial) != 0 : !labelled(board))
		return;
	if (best->handle && (board->chip->slow || !best->chip->slow))
		return;

	ret = libusb_open(device, &board->handle);
	if (ret) {
		search->open_error = ret;
		return;
	}
	libusb_close(best->handle);
	*best = *board;
}

int rta_usb_find(libusb_context *usb, const char *serial, struct rta_usb_board *board,
		 struct rta_error *error)
{
	struct search search = { .serial = serial };
	int ret = visit_chips(usb, consider_board, &search);

	*board = search.best;
	if (board->handle)
		return 0;
	if (ret)
		return rta_usb_fail(error, ret, "looking for the board");
	if (search.open_error)
		return rta_usb_fail(error, search.open_error, "being opened");
	if (serial)
		return rta_fail(error, -ENODEV,
				"no board has the serial number %s: \"rtaccel devices\" lists them",
				serial);
	if (*search.suggestion.serial)
		return rta_fail(
			error, -ENODEV,
			"no board is labelled rtaccel; if you have run make program on the ULX3S that is attached, use the device usb:%s",
			search.suggestion.serial);
	if (search.saw_unlabelled_fifo)
		return rta_fail(
			error, -ENODEV,
			"no board found, only an FT232H without the label rtaccel: if it is the board's, write ft232h.conf to it with ftdi_eeprom and plug it in again (docs/board.md)");
	return rta_fail(error, -ENODEV,
			"no board found: plug one in, or run the program under rtaccel-vboard");
}
