// SPDX-License-Identifier: MIT
/* The FTDI chips as the host sees them: descriptors, requests and packets. */
#include <errno.h>
#include <string.h>

#include "ftdi.h"

enum vendor_request {
	SIO_RESET = 0x00,
	SIO_MODEM_CONTROL = 0x01,
	SIO_FLOW_CONTROL = 0x02,
	SIO_BAUD_RATE = 0x03,
	SIO_LINE = 0x04,
	SIO_MODEM_STATUS = 0x05,
	SIO_EVENT_CHARACTER = 0x06,
	SIO_SET_LATENCY = 0x09,
	SIO_GET_LATENCY = 0x0a,
	SIO_BIT_MODE = 0x0b,
	SIO_READ_EEPROM = 0x90,
	SIO_WRITE_EEPROM = 0x91,
	SIO_ERASE_EEPROM = 0x92,
};

const struct ftdi_type ftdi_ft232h = {
	.product_id = 0x6014,
	.release = 0x0900,
	.has_fifo = true,
	.megabits = 480,
	.packet_size = 512,
	.buffer_size = 1024,
	.byte_time = SECOND / 40000000,
};

const struct ftdi_type ftdi_ft231x = {
	.product_id = 0x6015,
	.release = 0x1000,
	.megabits = 12,
	.packet_size = 64,
	.buffer_size = 512,
	.byte_time = SECOND / 1000000,
};

static const uint8_t modem_status[FTDI_STATUS_BYTES] = { 0x32, 0x60 };

void ftdi_power_up(struct ftdi *chip)
{
	chip->bit_mode = 0;
	chip->latency_ms = 16;
	chip->event_character = 0;
	chip->bit_time = SECOND / 9600;
	chip->to_fpga.count = chip->to_host.count = 0;
}

static void append(GByteArray *bytes, const void *descriptor)
{
	g_byte_array_append(bytes, descriptor, *(const uint8_t *)descriptor);
}

GByteArray *ftdi_descriptors(const struct ftdi *chip)
{
	const struct usb_device_descriptor device = {
		.bLength = USB_DT_DEVICE_SIZE,
		.bDescriptorType = USB_DT_DEVICE,
		.bcdUSB = 0x0200,
		.bMaxPacketSize0 = 64,
		.idVendor = 0x0403,
		.idProduct = chip->type->product_id,
		.bcdDevice = chip->type->release,
		.iManufacturer = 1,
		.iProduct = 2,
		.iSerialNumber = chip->serial ? 3 : 0,
		.bNumConfigurations = 1,
	};
	const struct usb_config_descriptor configuration = {
		.bLength = USB_DT_CONFIG_SIZE,
		.bDescriptorType = USB_DT_CONFIG,
		.wTotalLength =
			USB_DT_CONFIG_SIZE + USB_DT_INTERFACE_SIZE + 2 * USB_DT_ENDPOINT_SIZE,
		.bNumInterfaces = 1,
		.bConfigurationValue = 1,
		.bmAttributes = USB_CONFIG_ATT_ONE,
		.bMaxPower = 250,
	};
	const struct usb_interface_descriptor interface = {
		.bLength = USB_DT_INTERFACE_SIZE,
		.bDescriptorType = USB_DT_INTERFACE,
		.bNumEndpoints = 2,
		.bInterfaceClass = USB_CLASS_VENDOR_SPEC,
		.bInterfaceSubClass = 0xff,
		.bInterfaceProtocol = 0xff,
		.iInterface = 2,
	};
	struct usb_endpoint_descriptor endpoint = {
		.bLength = USB_DT_ENDPOINT_SIZE,
		.bDescriptorType = USB_DT_ENDPOINT,
		.bEndpointAddress = FTDI_ENDPOINT_IN,
		.bmAttributes = USB_ENDPOINT_XFER_BULK,
		.wMaxPacketSize = chip->type->packet_size,
	};
	GByteArray *bytes = g_byte_array_new();

	append(bytes, &device);
	append(bytes, &configuration);
	append(bytes, &interface);
	append(bytes, &endpoint);
	endpoint.bEndpointAddress = FTDI_ENDPOINT_OUT;
	append(bytes, &endpoint);
	return bytes;
}

static void append_word(GByteArray *bytes, uint16_t word)
{
	g_byte_array_append(bytes, (const uint8_t *)&word, sizeof(word));
}

static bool get_string(const struct ftdi *chip, unsigned int index, GByteArray *reply)
{
	const char *strings[] = { "", "FTDI", chip->product, chip->serial };

	if (index >= G_N_ELEMENTS(strings) || !strings[index])
		return false;
	append_word(reply, USB_DT_STRING << 8);
	if (!index)
		append_word(reply, 0x0409); /* the one language: US English */
	for (const char *next = strings[index]; *next && reply->len < 254; next++)
		append_word(reply, (uint8_t)*next);
	reply->data[0] = reply->len;
	return true;
}

static bool standard_request(const struct ftdi *chip, const struct usb_ctrlrequest *request,
			     GByteArray *reply)
{
	g_autoptr(GByteArray) all = ftdi_descriptors(chip);
	unsigned int type = request->bRequest == USB_REQ_GET_DESCRIPTOR ? request->wValue >> 8 : 0;

	if (type == USB_DT_STRING)
		return get_string(chip, request->wValue & 0xff, reply);
	if (type == USB_DT_DEVICE)
		append(reply, all->data);
	if (type == USB_DT_CONFIG)
		g_byte_array_append(reply, all->data + USB_DT_DEVICE_SIZE,
				    all->len - USB_DT_DEVICE_SIZE);
	if (request->bRequest == USB_REQ_GET_STATUS)
		append_word(reply, 0);
	return reply->len;
}

/* Divisors 0 and 1 are special. The fraction in the upper bits is ignored. */
static picoseconds bit_time(uint16_t divisor)
{
	return divisor == 1 ? SECOND / 2000000 : SECOND / 3000000 * MAX(divisor & 0x3fff, 1);
}

static bool vendor_request(struct ftdi *chip, const struct usb_ctrlrequest *request,
			   GByteArray *reply)
{
	uint16_t value = request->wValue;

	switch (request->bRequest) {
	case SIO_RESET:
		if (value != 2)
			chip->to_fpga.count = 0;
		if (value != 1)
			chip->to_host.count = 0;
		return value <= 2;
	case SIO_MODEM_CONTROL:
	case SIO_FLOW_CONTROL:
		return true;
	case SIO_BAUD_RATE:
		chip->bit_time = bit_time(value);
		return true;
	case SIO_LINE:
		return value == 8; /* only 8N1 is modelled */
	case SIO_MODEM_STATUS:
		g_byte_array_append(reply, modem_status, sizeof(modem_status));
		return true;
	case SIO_EVENT_CHARACTER:
		chip->event_character = value;
		return true;
	case SIO_SET_LATENCY:
		chip->latency_ms = value;
		return true;
	case SIO_GET_LATENCY:
		g_byte_array_append(reply, &chip->latency_ms, 1);
		return true;
	case SIO_BIT_MODE:
		chip->bit_mode = value >> 8;
		return true;
	case SIO_READ_EEPROM:
		append_word(reply, chip->eeprom[request->wIndex % FTDI_EEPROM_WORDS]);
		return true;
	case SIO_WRITE_EEPROM:
		chip->eeprom[request->wIndex % FTDI_EEPROM_WORDS] = value;
		return true;
	case SIO_ERASE_EEPROM:
		memset(chip->eeprom, 0xff, sizeof(chip->eeprom));
		return true;
	default:
		return false;
	}
}

int ftdi_control(struct ftdi *chip, const struct usb_ctrlrequest *request, uint8_t *data)
{
	g_autoptr(GByteArray) reply = g_byte_array_new();
	bool vendor = (request->bRequestType & USB_TYPE_MASK) == USB_TYPE_VENDOR;
	unsigned int size;

	if (!(vendor ? vendor_request(chip, request, reply) :
		       standard_request(chip, request, reply)))
		return -EPIPE;
	size = MIN(reply->len, request->wLength);
	if (size)
		memcpy(data, reply->data, size);
	return size;
}

bool ftdi_can_take(const struct ftdi *chip, unsigned int size)
{
	return chip->to_fpga.count + size <= chip->type->buffer_size;
}

bool ftdi_can_give(const struct ftdi *chip, picoseconds now)
{
	return chip->send_now ||
	       chip->to_host.count >= chip->type->packet_size - FTDI_STATUS_BYTES ||
	       now - chip->last_packet >= chip->latency_ms * MILLISECOND;
}

unsigned int ftdi_give(struct ftdi *chip, picoseconds now, uint8_t *packet, unsigned int most)
{
	unsigned int size = FTDI_STATUS_BYTES;

	memcpy(packet, modem_status, size);
	for (; most && chip->to_host.count && size < chip->type->packet_size; most--)
		packet[size++] = ftdi_pop(&chip->to_host);
	/* Only a short packet ends the host's transfer. */
	chip->send_now &= chip->to_host.count || size == chip->type->packet_size;
	chip->last_packet = now;
	return size;
}
