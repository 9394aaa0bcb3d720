// SPDX-License-Identifier: MIT
/* What an FT232H makes of the 93LC56 beside it. The layout is the one that libftdi writes. */
#include "ftdi.h"

/* In words. A string is named by its offset in bytes, and above that its length. */
enum {
	PORT_TYPE = 0x00,
	OPTIONS = 0x05,
	PRODUCT_STRING = 0x08,
	SERIAL_STRING = 0x09,
	CHECKSUM = FTDI_EEPROM_WORDS - 1,
};

#define PORT_TYPE_MASK 0x0f
#define PORT_TYPE_FIFO 0x01
#define OPTION_USE_SERIAL 0x08

static bool checksum_holds(const uint16_t *words)
{
	uint16_t sum = 0xaaaa;

	for (int i = 0; i < CHECKSUM; i++) {
		sum ^= words[i];
		sum = sum << 1 | sum >> 15;
	}
	return sum == words[CHECKSUM];
}

/* The EEPROM holds whole string descriptors: a word of length and type, then UTF-16. */
static const char *decode_string(const uint16_t *words, unsigned int field)
{
	unsigned int first = (words[field] & 0xff) / 2, count = (words[field] >> 8) / 2;
	g_autoptr(GString) text = g_string_new(NULL);

	for (unsigned int i = 1; i < count; i++)
		g_string_append_c(text, (char)words[(first + i) % FTDI_EEPROM_WORDS]);
	return g_intern_string(text->str);
}

void ftdi_load_eeprom(struct ftdi *chip)
{
	const uint16_t *words = chip->eeprom;
	bool valid = checksum_holds(words);

	chip->product = valid ? decode_string(words, PRODUCT_STRING) : "Single RS232-HS";
	chip->serial = valid && words[OPTIONS] & OPTION_USE_SERIAL ?
			       decode_string(words, SERIAL_STRING) :
			       NULL;
	chip->eeprom_selects_fifo = valid && (words[PORT_TYPE] & PORT_TYPE_MASK) == PORT_TYPE_FIFO;
}

void ftdi_preset_eeprom(struct ftdi *chip, const char *product, const char *serial, bool fifo)
{
	chip->product = product;
	chip->serial = serial;
	chip->eeprom_selects_fifo = fifo;
	chip->eeprom[PORT_TYPE] = fifo ? PORT_TYPE_FIFO : 0;
}
