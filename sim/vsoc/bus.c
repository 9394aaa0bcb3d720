// SPDX-License-Identifier: MIT
/*
 * It uses the freedoms that AXI gives a slave. Answers to different IDs pass each other, read beats
 * of different IDs interleave, and a write takes effect only with its response.
 */
#include "bus.h"

#include <err.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/util.h"

#define AXI_PAGE 4096

static void require(const struct vsoc_bus *bus, bool holds, const char *complaint)
{
	if (!holds)
		errx(EXIT_FAILURE, "the shell broke a rule of AXI at clock %" PRIu64 ": %s",
		     bus->clock, complaint);
}

static void open_transaction(struct vsoc_bus *bus, struct vsoc_transactions *list,
			     const struct vsoc_burst *burst)
{
	struct vsoc_transaction *transaction = list->open[list->count++];
	uint64_t beat = 1ULL << burst->size;

	require(bus, burst->burst == AXI_BURST_INCR && burst->address % beat == 0,
		"a burst is not of aligned, rising beats");
	require(bus, burst->len < VSOC_BEATS, "a burst is too long");
	require(bus, burst->address % AXI_PAGE + (burst->len + 1) * beat <= AXI_PAGE,
		"a burst crosses 4 KB");
	transaction->burst = *burst;
	transaction->beats = 0;
	transaction->due = bus->clock + bus->latency + rta_sim_random(&bus->stalls.state) % 128;
}

static void close_transaction(struct vsoc_transactions *list, unsigned int index)
{
	struct vsoc_transaction *slot = list->open[index];

	for (list->count--; index < list->count; index++)
		list->open[index] = list->open[index + 1];
	list->open[list->count] = slot;
}

static bool is_whole(const struct vsoc_transaction *transaction)
{
	return transaction->beats > transaction->burst.len;
}

/* The oldest transaction, or at random the oldest with another ID; -1 if that is not due. */
static int choose(struct vsoc_bus *bus, const struct vsoc_transactions *list)
{
	unsigned int index = 0;

	if (rta_sim_random(&bus->stalls.state) >> 63) {
		while (index < list->count &&
		       list->open[index]->burst.id == list->open[0]->burst.id)
			index++;
	}
	return index < list->count && list->open[index]->due <= bus->clock ? (int)index : -1;
}

static void *find_beat(const struct vsoc_bus *bus, const struct vsoc_burst *burst, uint64_t beat,
		       bool writing)
{
	return bus->translate(bus->context, burst->address + (beat << burst->size), writing);
}

static bool offer_read_beat(struct vsoc_bus *bus, struct vsoc_memory_pins *pins)
{
	int index = choose(bus, &bus->reads);
	struct vsoc_transaction *read;
	const void *bytes;

	if (index < 0)
		return false;
	read = bus->reads.open[index];
	bytes = find_beat(bus, &read->burst, read->beats++, false);
	memset(pins->r_beat.data, 0xff, sizeof(pins->r_beat.data));
	if (bytes)
		memcpy(pins->r_beat.data, bytes, 1U << read->burst.size);
	pins->r_id = read->burst.id;
	pins->r_beat.resp = bytes ? AXI_OKAY : AXI_DECERR;
	pins->r_beat.last = is_whole(read);
	if (is_whole(read))
		close_transaction(&bus->reads, index);
	return true;
}

static bool offer_response(struct vsoc_bus *bus, struct vsoc_memory_pins *pins)
{
	int index = choose(bus, &bus->writes);
	const struct vsoc_transaction *write;

	if (index < 0 || !is_whole(bus->writes.open[index]))
		return false;
	write = bus->writes.open[index];
	pins->b_id = write->burst.id;
	pins->b_resp = AXI_OKAY;
	for (unsigned int beat = 0; beat < write->beats; beat++) {
		uint8_t *bytes = find_beat(bus, &write->burst, beat, true);

		if (!bytes)
			pins->b_resp = AXI_DECERR;
		for (unsigned int i = 0; bytes && i < 1U << write->burst.size; i++) {
			if (write->data[beat].strobe >> i & 1)
				bytes[i] = write->data[beat].data[i];
		}
	}
	close_transaction(&bus->writes, index);
	return true;
}

static struct vsoc_transaction *awaiting_data(const struct vsoc_bus *bus)
{
	for (unsigned int i = 0; i < bus->writes.count; i++) {
		if (!is_whole(bus->writes.open[i]))
			return bus->writes.open[i];
	}
	return NULL;
}

static void take_write_beat(struct vsoc_bus *bus, const struct rta_sim_write_beat *beat)
{
	struct vsoc_transaction *write = awaiting_data(bus);

	write->data[write->beats++] = *beat;
	write->due = MAX(write->due, bus->clock + bus->latency);
	require(bus, beat->last == is_whole(write), "WLAST does not match AWLEN");
}

void vsoc_bus_reset(struct vsoc_bus *bus, struct vsoc_memory_pins *pins)
{
	bus->reads.count = bus->writes.count = 0;
	for (unsigned int i = 0; i < VSOC_BURSTS; i++) {
		bus->reads.open[i] = &bus->reads.slots[i];
		bus->writes.open[i] = &bus->writes.slots[i];
	}
	bus->before = *pins = (struct vsoc_memory_pins){ 0 };
}

void vsoc_bus_clock(struct vsoc_bus *bus, struct vsoc_memory_pins *pins)
{
	const struct rta_sim_stalls *stalls = &bus->stalls;

	require(bus,
		!RTA_SIM_WAVERS(&bus->before, pins, ar, ar_burst) &&
			!RTA_SIM_WAVERS(&bus->before, pins, aw, aw_burst) &&
			!RTA_SIM_WAVERS(&bus->before, pins, w, w_beat),
		"what was offered changed before it was taken");
	bus->before = *pins;
	if (rta_sim_moves(pins->ar))
		open_transaction(bus, &bus->reads, &pins->ar_burst);
	if (rta_sim_moves(pins->aw))
		open_transaction(bus, &bus->writes, &pins->aw_burst);
	if (rta_sim_moves(pins->w))
		take_write_beat(bus, &pins->w_beat);

	rta_sim_stalls_roll(&bus->stalls, bus->clock++);
	if (!rta_sim_waits(pins->r))
		pins->r.valid = !bus->frozen && !rta_sim_stalled(stalls, RTA_SIM_R) &&
				offer_read_beat(bus, pins);
	if (!rta_sim_waits(pins->b))
		pins->b.valid = !bus->frozen && !rta_sim_stalled(stalls, RTA_SIM_B) &&
				offer_response(bus, pins);
	pins->ar.ready = !rta_sim_stalled(stalls, RTA_SIM_AR) && bus->reads.count < VSOC_BURSTS;
	pins->aw.ready = !rta_sim_stalled(stalls, RTA_SIM_AW) && bus->writes.count < VSOC_BURSTS;
	pins->w.ready = !rta_sim_stalled(stalls, RTA_SIM_W) && awaiting_data(bus);
}
