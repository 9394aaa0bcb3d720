// SPDX-License-Identifier: MIT
/*
 * A memory of fixed latency and bandwidth. A write takes effect only with its response, which is
 * as late as AXI allows, so a core that does not wait for it reads stale data.
 */
#include "memory.h"

#include <string.h>

#include "base/util.h"

#define ITEM(queue, position) (&(queue)->items[(position) % RTA_SIM_QUEUE])

static bool has_room(const struct rta_sim_queue *queue)
{
	return queue->tail - queue->head < RTA_SIM_QUEUE;
}

/* Whether the item that is @skip places behind the oldest exists and may be answered. */
static bool is_due(const struct rta_sim_queue *queue, unsigned int skip, uint64_t clock)
{
	return queue->tail - queue->head > skip && ITEM(queue, queue->head + skip)->due <= clock;
}

static void push(struct rta_sim_queue *queue, const struct rta_sim_burst *burst,
		 const struct rta_sim_write_beat *beat, uint64_t due)
{
	ITEM(queue, queue->tail)->due = due;
	ITEM(queue, queue->tail)->burst = *burst;
	ITEM(queue, queue->tail)->beat = *beat;
	queue->tail++;
}

static bool is_bad(const struct rta_sim_memory *memory, uint64_t address)
{
	return address == ROUND_DOWN(memory->bad_address, RTA_SIM_BEAT);
}

static bool offer_read_beat(struct rta_sim_memory *memory, struct rta_sim_read_beat *beat,
			    uint64_t clock)
{
	const struct rta_sim_burst *burst = &ITEM(&memory->reads, memory->reads.head)->burst;
	uint64_t address = burst->address + (uint64_t)memory->beats_read * RTA_SIM_BEAT;

	if (!is_due(&memory->reads, 0, clock) || memory->credit < RTA_SIM_BEAT)
		return false;
	memory->credit -= RTA_SIM_BEAT;
	memcpy(beat->data, memory->bytes + address, RTA_SIM_BEAT);
	beat->resp = is_bad(memory, address) ? AXI_SLVERR : AXI_OKAY;
	beat->last = memory->beats_read++ == burst->len;
	if (beat->last) {
		memory->beats_read = 0;
		memory->reads.head++;
	}
	return true;
}

static void store(uint8_t *bytes, const struct rta_sim_write_beat *beat)
{
	for (unsigned int i = 0; i < RTA_SIM_BEAT; i++)
		if (beat->strobe >> i & 1)
			bytes[i] = beat->data[i];
}

static bool offer_response(struct rta_sim_memory *memory, uint8_t *resp, uint64_t clock)
{
	const struct rta_sim_burst *burst = &ITEM(&memory->writes, memory->writes.head)->burst;
	struct rta_sim_queue *beats = &memory->write_beats;

	if (!is_due(&memory->writes, 0, clock) || !is_due(beats, burst->len, clock))
		return false;
	*resp = AXI_OKAY;
	for (uint64_t i = 0; i <= burst->len; i++, beats->head++) {
		uint64_t address = burst->address + i * RTA_SIM_BEAT;

		if (is_bad(memory, address))
			*resp = AXI_SLVERR;
		else
			store(memory->bytes + address, &ITEM(beats, beats->head)->beat);
	}
	memory->writes.head++;
	return true;
}

void rta_sim_memory_reset(struct rta_sim_memory *memory, struct rta_sim_pins *pins)
{
	memory->reads.head = memory->reads.tail;
	memory->writes.head = memory->writes.tail;
	memory->write_beats.head = memory->write_beats.tail;
	memory->beats_read = 0;
	pins->ar.ready = pins->aw.ready = pins->w.ready = false;
	pins->r.valid = pins->b.valid = false;
}

void rta_sim_memory_clock(struct rta_sim_memory *memory, struct rta_sim_pins *pins,
			  const struct rta_sim_stalls *stalls, uint64_t clock)
{
	uint64_t due = clock - 1 + memory->latency;

	if (rta_sim_moves(pins->ar))
		push(&memory->reads, &pins->ar_burst, &pins->w_beat, due);
	if (rta_sim_moves(pins->aw))
		push(&memory->writes, &pins->aw_burst, &pins->w_beat, due);
	if (rta_sim_moves(pins->w)) {
		push(&memory->write_beats, &pins->aw_burst, &pins->w_beat, due);
		memory->credit -= RTA_SIM_BEAT;
	}
	memory->credit = MIN(memory->credit, RTA_SIM_BEAT - 1) + memory->width;

	if (!rta_sim_waits(pins->r))
		pins->r.valid = !rta_sim_stalled(stalls, RTA_SIM_R) &&
				offer_read_beat(memory, &pins->r_beat, clock);
	if (!rta_sim_waits(pins->b))
		pins->b.valid = !rta_sim_stalled(stalls, RTA_SIM_B) &&
				offer_response(memory, &pins->b_resp, clock);
	pins->ar.ready = !rta_sim_stalled(stalls, RTA_SIM_AR) && has_room(&memory->reads);
	pins->aw.ready = !rta_sim_stalled(stalls, RTA_SIM_AW) && has_room(&memory->writes);
	pins->w.ready = !rta_sim_stalled(stalls, RTA_SIM_W) && has_room(&memory->write_beats) &&
			memory->credit >= RTA_SIM_BEAT;
}
