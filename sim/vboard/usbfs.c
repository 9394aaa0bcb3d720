// SPDX-License-Identifier: MIT
/*
 * Board time passes only while a client waits for a transfer, so a result does
 * not depend on how fast the simulation runs, and an idle board costs nothing.
 */
#include "usbfs.h"

#include <errno.h>
#include <sys/ioctl.h>

#define NODE "bus/usb/001/002"
#define SLICE_US 4000 /* of real time, after which a waiting client gets to look at its clock */

/* The two pieces of client memory are copies, which go back when the transfer is reaped. */
struct client_transfer {
	struct transfer transfer; /* first, since the bus's queues point to it */
	UMockdevIoctlClient *client;
	UMockdevIoctlData *urb, *buffer;
};

static void free_transfer(struct client_transfer *transfer)
{
	g_clear_object(&transfer->buffer);
	g_clear_object(&transfer->urb);
	g_free(transfer);
}

/* What an ioctl's argument points to, or NULL. It lives as long as @argument. */
static UMockdevIoctlData *follow(UMockdevIoctlData *argument, size_t size)
{
	UMockdevIoctlData *data = umockdev_ioctl_data_resolve(argument, 0, size, NULL);

	if (data)
		g_object_unref(data);
	return data;
}

static int check_transfer(struct usbfs *usbfs, const struct client_transfer *transfer)
{
	const struct usbdevfs_urb *urb = transfer->transfer.urb;
	const struct usb_ctrlrequest *request = (const void *)transfer->transfer.buffer;

	if (urb->buffer_length && !transfer->buffer)
		return -EFAULT;
	if (urb->type == USBDEVFS_URB_TYPE_CONTROL) {
		if (urb->buffer_length < (int)sizeof(*request) ||
		    urb->buffer_length < (int)sizeof(*request) + request->wLength)
			return -EINVAL;
		usbfs->touched |= request->bRequestType != USB_DIR_IN;
		return 0;
	}
	usbfs->touched = true;
	if (urb->endpoint != FTDI_ENDPOINT_IN && urb->endpoint != FTDI_ENDPOINT_OUT)
		return -ENOENT;
	return usbfs->owner == transfer->client ? 0 : -EBUSY;
}

static int submit(struct usbfs *usbfs, UMockdevIoctlClient *client, UMockdevIoctlData *argument)
{
	UMockdevIoctlData *data = follow(argument, sizeof(struct usbdevfs_urb));
	struct client_transfer *transfer;
	struct usbdevfs_urb *urb;
	int ret;

	if (!data)
		return -EFAULT;
	urb = (void *)data->data;
	transfer = g_new0(struct client_transfer, 1);
	transfer->client = client;
	transfer->urb = g_object_ref(data);
	transfer->transfer.urb = urb;
	if (urb->buffer_length > 0)
		transfer->buffer = umockdev_ioctl_data_resolve(
			data, offsetof(struct usbdevfs_urb, buffer), urb->buffer_length, NULL);
	if (transfer->buffer)
		transfer->transfer.buffer = transfer->buffer->data;

	ret = check_transfer(usbfs, transfer);
	if (ret)
		free_transfer(transfer);
	else
		bus_submit(&usbfs->bus, &transfer->transfer);
	return ret;
}

static struct client_transfer *find_done(const struct bus *bus, const UMockdevIoctlClient *client)
{
	for (GList *node = bus->done.head; node; node = node->next) {
		struct client_transfer *transfer = node->data;

		if (transfer->client == client)
			return transfer->transfer.due <= bus->board.now ? transfer : NULL;
	}
	return NULL;
}

static int reap(struct usbfs *usbfs, UMockdevIoctlClient *client, UMockdevIoctlData *argument)
{
	struct bus *bus = &usbfs->bus;
	struct client_transfer *transfer;
	UMockdevIoctlData *result;

	/* libusb reaps until nothing is left, and only then acts on what it has got. */
	gint64 end = usbfs->just_reaped ? 0 : g_get_monotonic_time() + SLICE_US;

	while (!(transfer = find_done(bus, client)) && g_get_monotonic_time() < end)
		bus_step(bus);
	usbfs->just_reaped = transfer;
	if (!transfer)
		return bus_disconnected(bus) && !bus->in.head && !bus->out.head ? -ENODEV : -EAGAIN;

	result = follow(argument, sizeof(void *));
	if (!result)
		return -EFAULT;
	umockdev_ioctl_data_set_ptr(result, 0, transfer->urb);
	g_queue_remove(&bus->done, &transfer->transfer);
	free_transfer(transfer);
	return 0;
}

static int discard(struct bus *bus, const UMockdevIoctlClient *client, gulong address)
{
	GQueue *queues[] = { &bus->in, &bus->out };

	for (size_t i = 0; i < G_N_ELEMENTS(queues); i++) {
		for (GList *node = queues[i]->head; node; node = node->next) {
			struct client_transfer *transfer = node->data;

			if (transfer->client == client && transfer->urb->client_addr == address) {
				bus_finish(bus, queues[i], node->data, -ENOENT);
				return 0;
			}
		}
	}
	return -EINVAL;
}

static int claim(struct usbfs *usbfs, UMockdevIoctlClient *client)
{
	if (!usbfs->driver_detached || (usbfs->owner && usbfs->owner != client))
		return -EBUSY;
	usbfs->owner = client;
	return 0;
}

static int release(struct usbfs *usbfs, const UMockdevIoctlClient *client)
{
	if (usbfs->owner != client)
		return -EINVAL;
	usbfs->owner = NULL;
	usbfs->bus.unplugged_at = 0;
	faults_end(&usbfs->bus.faults);
	return 0;
}

static int switch_driver(struct usbfs *usbfs, const UMockdevIoctlData *data)
{
	bool attach;

	if (!data)
		return -EFAULT;
	attach = ((const struct usbdevfs_ioctl *)data->data)->ioctl_code == USBDEVFS_CONNECT;
	if (usbfs->owner || usbfs->driver_detached != attach)
		return usbfs->owner || attach ? -EBUSY : -ENODATA;
	usbfs->driver_detached = !attach;
	return attach;
}

static int name_driver(const struct usbfs *usbfs, UMockdevIoctlData *data)
{
	if (usbfs->driver_detached && !usbfs->owner)
		return -ENODATA;
	if (!data)
		return -EFAULT;
	g_strlcpy(((struct usbdevfs_getdriver *)data->data)->driver,
		  usbfs->owner ? "usbfs" : "ftdi_sio", USBDEVFS_MAXDRIVERNAME);
	return 0;
}

static int name_capabilities(UMockdevIoctlData *data)
{
	if (!data)
		return -EFAULT;
	*(uint32_t *)data->data = USBDEVFS_CAP_NO_PACKET_SIZE_LIM |
				  USBDEVFS_CAP_BULK_SCATTER_GATHER |
				  USBDEVFS_CAP_REAP_AFTER_DISCONNECT;
	return 0;
}

/* The requests that change who has the device, or its state. */
static int change(struct usbfs *usbfs, UMockdevIoctlClient *client, gulong request,
		  UMockdevIoctlData *argument)
{
	usbfs->touched = true;
	switch (request) {
	case USBDEVFS_IOCTL:
		return switch_driver(usbfs, follow(argument, sizeof(struct usbdevfs_ioctl)));
	case USBDEVFS_DISCONNECT_CLAIM:
		usbfs->driver_detached = true;
		return claim(usbfs, client);
	case USBDEVFS_CLAIMINTERFACE:
		return claim(usbfs, client);
	case USBDEVFS_RELEASEINTERFACE:
		return release(usbfs, client);
	case USBDEVFS_CLEAR_HALT:
		usbfs->bus.faults.kinds[FAULT_STALL].active = false;
		return fault_active(&usbfs->bus.faults, FAULT_UNPLUG) ? -EPROTO : 0;
	case USBDEVFS_RESET:
		return 0;
	default:
		return -ENOTTY;
	}
}

static int dispatch(struct usbfs *usbfs, UMockdevIoctlClient *client)
{
	UMockdevIoctlData *argument = umockdev_ioctl_client_get_arg(client);
	gulong request = umockdev_ioctl_client_get_request(client);

	if (request == USBDEVFS_REAPURBNDELAY)
		return reap(usbfs, client, argument);
	if (bus_disconnected(&usbfs->bus))
		return -ENODEV;
	switch (request) {
	case USBDEVFS_SUBMITURB:
		return submit(usbfs, client, argument);
	case USBDEVFS_DISCARDURB:
		return discard(&usbfs->bus, client, *(gulong *)argument->data);
	case USBDEVFS_GET_CAPABILITIES:
		return name_capabilities(follow(argument, sizeof(uint32_t)));
	case USBDEVFS_GETDRIVER:
		return name_driver(usbfs, follow(argument, sizeof(struct usbdevfs_getdriver)));
	default:
		return change(usbfs, client, request, argument);
	}
}

static gboolean on_ioctl(UMockdevIoctlBase *handler G_GNUC_UNUSED, UMockdevIoctlClient *client,
			 gpointer usbfs)
{
	int ret = dispatch(usbfs, client);

	umockdev_ioctl_client_complete(client, ret < 0 ? -1 : ret, ret < 0 ? -ret : 0);
	return TRUE;
}

static void forget_transfers(GQueue *queue, const void *client)
{
	for (GList *node = queue->head, *next; node; node = next) {
		struct client_transfer *transfer = node->data;

		next = node->next;
		if (transfer->client == client) {
			free_transfer(transfer);
			g_queue_delete_link(queue, node);
		}
	}
}

/* As in the kernel, a client that dies leaves the chip and the FPGA as they are. */
static void on_close(gpointer context, GObject *client)
{
	struct usbfs *usbfs = context;

	forget_transfers(&usbfs->bus.in, client);
	forget_transfers(&usbfs->bus.out, client);
	forget_transfers(&usbfs->bus.done, client);
	release(usbfs, (const void *)client);
}

/* umockdev 0.17 never emits client-vanished, but it does drop the object. */
static void on_open(UMockdevIoctlBase *handler G_GNUC_UNUSED, UMockdevIoctlClient *client,
		    gpointer usbfs)
{
	g_object_weak_ref(G_OBJECT(client), on_close, usbfs);
}

static char *describe_device(const struct ftdi *chip)
{
	g_autoptr(GByteArray) descriptors = ftdi_descriptors(chip);
	g_autofree char *product = g_strescape(chip->product, NULL);
	GString *text = g_string_new("P: /devices/usb1/1-1\n"
				     "N: " NODE "\n"
				     "E: DEVNAME=/dev/" NODE "\n"
				     "E: SUBSYSTEM=usb\n"
				     "E: DEVTYPE=usb_device\n"
				     "A: busnum=1\\n\n"
				     "A: devnum=2\\n\n"
				     "A: bConfigurationValue=1\\n\n"
				     "A: manufacturer=FTDI\\n\n");

	g_string_append_printf(text, "A: speed=%d\\n\nA: product=%s\\n\n", chip->type->megabits,
			       product);
	g_string_append_printf(text, "A: idVendor=0403\\n\nA: idProduct=%04x\\n\n",
			       chip->type->product_id);
	if (chip->serial) {
		g_autofree char *serial = g_strescape(chip->serial, NULL);

		g_string_append_printf(text, "A: serial=%s\\n\n", serial);
	}
	g_string_append(text, "H: descriptors=");
	for (guint i = 0; i < descriptors->len; i++)
		g_string_append_printf(text, "%02X", descriptors->data[i]);
	g_string_append_c(text, '\n');
	return g_string_free(text, FALSE);
}

bool usbfs_start(struct usbfs *usbfs, GError **error)
{
	g_autofree char *device = describe_device(&usbfs->bus.board.chip);

	usbfs->testbed = umockdev_testbed_new();
	usbfs->handler = umockdev_ioctl_base_new();
	g_signal_connect(usbfs->handler, "client-connected", G_CALLBACK(on_open), usbfs);
	g_signal_connect(usbfs->handler, "handle-ioctl", G_CALLBACK(on_ioctl), usbfs);
	return umockdev_testbed_attach_ioctl(usbfs->testbed, "/dev/" NODE, usbfs->handler, error) &&
	       umockdev_testbed_add_from_string(usbfs->testbed, device, error);
}

void usbfs_stop(struct usbfs *usbfs)
{
	g_clear_object(&usbfs->testbed);
	g_clear_object(&usbfs->handler);
}
