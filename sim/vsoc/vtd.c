// SPDX-License-Identifier: MIT
/* Legacy-mode translation, from chapters 3 and 9 of Intel's VT-d specification, without a TLB. */
#include "vtd.h"

#define ROOT_TABLE_REGISTER 0xfed90020u /* where q35 has it */

#define PAGE_BITS 12
#define LEVEL_BITS 9
#define ADDRESS_MASK 0x000ffffffffff000ULL

enum {
	PRESENT = 1 << 0,
	READABLE = 1 << 0,
	WRITABLE = 1 << 1,
	LARGE_PAGE = 1 << 7,
};

/* Word @index of the table that @entry points to. The guest may be changing it. */
static uint64_t follow(const struct vsoc_vtd *vtd, uint64_t entry, uint64_t index)
{
	const volatile uint64_t *table = vsoc_qemu_ram(vtd->qemu, entry & ADDRESS_MASK);

	return table ? table[index] : 0;
}

void *vsoc_vtd_translate(struct vsoc_vtd *vtd, uint64_t address, bool writing)
{
	const uint64_t function = VSOC_PCI_SLOT << 3;
	uint64_t root, entry;
	unsigned int levels, shift;

	if (!vtd->root_table)
		vtd->root_table = vsoc_qemu_ask(vtd->qemu, "readq 0x%x\n", ROOT_TABLE_REGISTER);
	root = follow(vtd, vtd->root_table, 0);
	entry = root & PRESENT ? follow(vtd, root, 2 * function) : 0;
	if (!(entry & PRESENT))
		return NULL;
	levels = (follow(vtd, root, 2 * function + 1) & 3) + 2;
	shift = PAGE_BITS + levels * LEVEL_BITS;
	if (address >> shift)
		return NULL;
	do {
		shift -= LEVEL_BITS;
		entry = follow(vtd, entry, address >> shift & ((1 << LEVEL_BITS) - 1));
		if (!(entry & (writing ? WRITABLE : READABLE)))
			return NULL;
	} while (shift > PAGE_BITS && !(entry & LARGE_PAGE));
	return vsoc_qemu_ram(vtd->qemu, (entry & ADDRESS_MASK) + (address & ((1ULL << shift) - 1)));
}
