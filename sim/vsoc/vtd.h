/* SPDX-License-Identifier: MIT */
/* The device's side of Intel's IOMMU. QEMU shares RAM untranslated, so the walk is done here. */
#ifndef RTA_VSOC_VTD_H
#define RTA_VSOC_VTD_H

#include "qemu.h"

struct vsoc_vtd {
	struct vsoc_qemu *qemu;
	uint64_t root_table; /* 0 until the first DMA */
};

/* The byte of RAM that the guest's page tables give a bus address, or NULL if they deny it. */
void *vsoc_vtd_translate(struct vsoc_vtd *vtd, uint64_t address, bool writing);

#endif
