// SPDX-License-Identifier: MIT
/* Ranges that overlap are copied once, since many geometries may share one vertex buffer. */
#include "vulkan/build-inputs.h"

#include "vulkan/structure.h"

/* A copy keeps its address modulo this, so that the builder's checks of alignment hold. */
#define KEPT_ALIGNMENT 16

struct input_range {
	struct transfer source;
	uint64_t *address;
};

void build_inputs_init(struct build_inputs *inputs, struct device *device)
{
	*inputs = (struct build_inputs){
		.device = device,
		.ranges = g_array_new(false, false, sizeof(struct input_range)),
	};
}

void build_inputs_finish(struct build_inputs *inputs)
{
	g_array_unref(inputs->ranges);
	rta_buffer_destroy(inputs->memory);
}

uint64_t build_inputs_add(struct build_inputs *inputs, uint64_t *address, uint64_t least,
			  uint64_t most, const char *what)
{
	struct input_range range = { .address = address };

	if (!inputs->result)
		inputs->result =
			buffer_locate(inputs->device, *address, least, most, what, &range.source);
	if (inputs->result)
		return most;
	g_array_append_vals(inputs->ranges, &range, 1);
	return range.source.size;
}

static int compare_ranges(const void *first, const void *second)
{
	const struct transfer *a = first, *b = second;

	if (a->buffer != b->buffer)
		return memcmp(&a->buffer, &b->buffer, sizeof(a->buffer));
	return (a->offset > b->offset) - (a->offset < b->offset);
}

/* Makes each ->host, and each range's address, an offset in the copy. Returns the copy's size. */
static uint64_t merge_ranges(GArray *ranges, GArray *transfers)
{
	struct transfer *last = NULL;
	uint64_t start = 0, end = 0;

	g_array_sort(ranges, compare_ranges);
	for (guint i = 0; i < ranges->len; i++) {
		const struct input_range *range = &g_array_index(ranges, struct input_range, i);
		const struct transfer *source = &range->source;

		if (!last || last->buffer != source->buffer ||
		    last->offset + last->size < source->offset) {
			start = ROUND_UP(end, KEPT_ALIGNMENT) + *range->address % KEPT_ALIGNMENT;
			g_array_append_vals(transfers, source, 1);
			last = &g_array_index(transfers, struct transfer, transfers->len - 1);
			last->host = GSIZE_TO_POINTER(start);
		}
		last->size = MAX(last->size, source->offset + source->size - last->offset);
		end = start + last->size;
		*range->address = start + source->offset - last->offset;
	}
	return end;
}

VkResult build_inputs_fetch(struct build_inputs *inputs)
{
	g_autoptr(GArray) transfers = g_array_new(false, false, sizeof(struct transfer));
	uint64_t size;

	if (inputs->result || !inputs->ranges->len)
		return inputs->result;
	size = merge_ranges(inputs->ranges, transfers);
	if (create_host_buffer(inputs->device, size, "the inputs of a build", &inputs->memory))
		return VK_ERROR_DEVICE_LOST;

	for (guint i = 0; i < inputs->ranges->len; i++)
		*g_array_index(inputs->ranges, struct input_range, i).address +=
			rta_buffer_address(inputs->memory);
	for (guint i = 0; i < transfers->len; i++) {
		struct transfer *transfer = &g_array_index(transfers, struct transfer, i);

		transfer->host =
			(char *)rta_buffer_map(inputs->memory) + GPOINTER_TO_SIZE(transfer->host);
	}
	return buffers_read(inputs->device, &g_array_index(transfers, struct transfer, 0),
			    transfers->len);
}

const void *build_inputs_bytes(const struct build_inputs *inputs, rta_address address)
{
	return (char *)rta_buffer_map(inputs->memory) +
	       (address - rta_buffer_address(inputs->memory));
}
