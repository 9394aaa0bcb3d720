// SPDX-License-Identifier: MIT
/* The hardware half of rtaccel-vsoc: runs QEMU with the Verilated shell in one of its PCI slots. */
#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "card.h"

/* The guest's processor waits for each of its accesses, so they are looked for often. */
#define CLOCKS_BETWEEN_LOOKS 32

enum {
	CARD = 1,
	RAM_MIB,
	LATENCY,
	STALL_SEED,
	QEMU_COMMAND
};

/* The clock stops while the device is idle, or it would take a processor from the guest. */
static void serve(struct vsoc_qemu *qemu, struct vsoc_card *card)
{
	struct vsoc_access access;
	bool idle = true;
	int received;

	while ((received = vsoc_qemu_receive(qemu, idle, &access)) >= 0) {
		if (received) {
			uint64_t value = vsoc_card_access(card, &access);

			vsoc_card_signal(card);
			vsoc_qemu_answer(qemu, value);
			idle = idle && card->soc.active_at != card->soc.bus.clock;
		} else if (!idle) {
			vsoc_run(&card->soc, CLOCKS_BETWEEN_LOOKS);
			idle = vsoc_is_idle(&card->soc);
			vsoc_card_signal(card);
		}
	}
}

int main(int argc, char **argv)
{
	static struct vsoc_card card;
	static struct vsoc_qemu qemu;

	if (argc <= QEMU_COMMAND)
		errx(2, "rtaccel-vsoc runs this, with msi|intx|uio RAM-MIB LATENCY SEED QEMU...");
	card.qemu = &qemu;
	card.has_msi = !strcmp(argv[CARD], "msi");
	card.has_memory = !strcmp(argv[CARD], "uio");
	card.soc.bus.latency = strtoull(argv[LATENCY], NULL, 10);
	card.soc.bus.stalls.state = strtoull(argv[STALL_SEED], NULL, 10);
	vsoc_qemu_start(&qemu, argv + QEMU_COMMAND, strtoull(argv[RAM_MIB], NULL, 10) << 20);
	vsoc_card_init(&card);
	serve(&qemu, &card);
	vsoc_card_release(&card);
	return vsoc_qemu_wait(&qemu);
}
