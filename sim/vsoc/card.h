/* SPDX-License-Identifier: MIT */
/* What a PCI endpoint puts around the shell: configuration space, BARs, MSI and INTx. */
#ifndef RTA_VSOC_CARD_H
#define RTA_VSOC_CARD_H

#include <linux/pci_regs.h>

#include "soc.h"
#include "vtd.h"

struct vsoc_card {
	/* The caller sets these, with the latency and stalls of @soc.bus, and zeroes the rest. */
	struct vsoc_qemu *qemu;
	bool has_msi;
	bool has_memory; /* of its own, in BAR 2, which the shell uses in place of the host's */

	uint8_t config[PCI_CFG_SPACE_SIZE], writable[PCI_CFG_SPACE_SIZE];
	uint8_t *memory;
	struct vsoc_vtd vtd;
	uint64_t edges_signalled;
	bool intx;
	struct vsoc soc;
};

void vsoc_card_init(struct vsoc_card *card);
void vsoc_card_release(struct vsoc_card *card);

/* Returns what a read gives. */
uint64_t vsoc_card_access(struct vsoc_card *card, const struct vsoc_access *access);

/* Passes on what the shell's interrupt line has done since the last call. */
void vsoc_card_signal(struct vsoc_card *card);

#endif
