// SPDX-License-Identifier: MIT
#include "card.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "vfio/registers.h"

#define QEMU_VENDOR 0x1234
#define MEMORY_BYTES (64u << 20)
#define MSI 0x40 /* the capability's offset */

/* q35 wires INTA of a slot to this pin of the I/O APIC. */
#define INTX_PIN (20 + VSOC_PCI_SLOT % 4)

static uint32_t config(const struct vsoc_card *card, unsigned int offset, size_t size)
{
	uint32_t value = 0;

	memcpy(&value, card->config + offset, size);
	return value;
}

static void define(struct vsoc_card *card, unsigned int offset, size_t size, uint32_t value,
		   uint32_t writable)
{
	memcpy(card->config + offset, &value, size);
	memcpy(card->writable + offset, &writable, size);
}

static void reset_config(struct vsoc_card *card)
{
	define(card, PCI_VENDOR_ID, 4, RTA_SOC_PCI_SUBSYSTEM << 16 | QEMU_VENDOR, 0);
	define(card, PCI_SUBSYSTEM_VENDOR_ID, 4, RTA_SOC_PCI_SUBSYSTEM << 16 | QEMU_VENDOR, 0);
	define(card, PCI_CLASS_REVISION, 4, RTA_SOC_PCI_CLASS << 8, 0);
	define(card, PCI_COMMAND, 2, 0,
	       PCI_COMMAND_MEMORY | PCI_COMMAND_MASTER | PCI_COMMAND_INTX_DISABLE);
	define(card, PCI_BASE_ADDRESS_0, 4, 0, -RTA_SOC_REGISTER_BYTES);
	define(card, PCI_BASE_ADDRESS_2, 4, 0, card->has_memory ? -MEMORY_BYTES : 0);
	define(card, PCI_INTERRUPT_LINE, 1, 0, 0xff);
	define(card, PCI_INTERRUPT_PIN, 1, 1, 0);
	if (!card->has_msi)
		return;
	define(card, PCI_STATUS, 2, PCI_STATUS_CAP_LIST, 0);
	define(card, PCI_CAPABILITY_LIST, 1, MSI, 0);
	define(card, MSI + PCI_CAP_LIST_ID, 1, PCI_CAP_ID_MSI, 0);
	define(card, MSI + PCI_MSI_FLAGS, 2, 0, PCI_MSI_FLAGS_ENABLE);
	define(card, MSI + PCI_MSI_ADDRESS_LO, 4, 0, ~3U);
	define(card, MSI + PCI_MSI_DATA_32, 2, 0, 0xffff);
}

static bool is_bus_master(const struct vsoc_card *card)
{
	return config(card, PCI_COMMAND, 2) & PCI_COMMAND_MASTER;
}

static void *translate(void *context, uint64_t address, bool writing)
{
	struct vsoc_card *card = context;

	if (card->has_memory)
		return address < MEMORY_BYTES ? card->memory + address : NULL;
	return is_bus_master(card) ? vsoc_vtd_translate(&card->vtd, address, writing) : NULL;
}

void vsoc_card_init(struct vsoc_card *card)
{
	card->memory = card->has_memory ? malloc(MEMORY_BYTES) : NULL;
	if (card->has_memory && !card->memory)
		err(EXIT_FAILURE, "the card's memory");
	card->vtd.qemu = card->qemu;
	card->soc.bus.translate = translate;
	card->soc.bus.context = card;
	vsoc_init(&card->soc, 1);
	reset_config(card);
}

void vsoc_card_release(struct vsoc_card *card)
{
	vsoc_release(&card->soc);
	free(card->memory);
}

static uint64_t access_config(struct vsoc_card *card, const struct vsoc_access *access)
{
	if (access->address + access->size > PCI_CFG_SPACE_SIZE)
		return 0;
	for (unsigned int i = 0; access->writing && i < access->size; i++) {
		uint8_t *byte = &card->config[access->address + i];

		*byte ^= (*byte ^ access->value >> 8 * i) & card->writable[access->address + i];
	}
	return config(card, access->address, access->size);
}

static uint64_t access_register(struct vsoc_card *card, uint32_t offset,
				const struct vsoc_access *access)
{
	unsigned int lane = offset % 4;

	if (!access->writing)
		return vsoc_read(&card->soc, offset) >> 8 * lane;
	vsoc_write_bytes(&card->soc, offset, access->value << 8 * lane,
			 ((1U << access->size) - 1) << lane & 0xf);
	return 0;
}

static uint64_t access_bar(struct vsoc_card *card, const struct vsoc_access *access)
{
	uint64_t offset = access->address - config(card, PCI_BASE_ADDRESS_0, 4), value = 0;

	if (offset < RTA_SOC_REGISTER_BYTES)
		return access_register(card, offset, access);
	offset = access->address - config(card, PCI_BASE_ADDRESS_2, 4);
	if (!card->has_memory || offset > MEMORY_BYTES - access->size)
		return 0;
	if (access->writing)
		memcpy(card->memory + offset, &access->value, access->size);
	else
		memcpy(&value, card->memory + offset, access->size);
	return value;
}

uint64_t vsoc_card_access(struct vsoc_card *card, const struct vsoc_access *access)
{
	if (access->space == VSOC_CONFIG)
		return access_config(card, access);
	if (access->space == VSOC_BAR)
		return access_bar(card, access);
	vsoc_reset(&card->soc);
	reset_config(card);
	return 0;
}

void vsoc_card_signal(struct vsoc_card *card)
{
	bool uses_msi = config(card, MSI + PCI_MSI_FLAGS, 2) & PCI_MSI_FLAGS_ENABLE;
	bool pending = card->soc.pins.irq && !uses_msi;
	bool intx = pending && !(config(card, PCI_COMMAND, 2) & PCI_COMMAND_INTX_DISABLE);

	if (uses_msi && is_bus_master(card) && card->edges_signalled != card->soc.irq_edges)
		vsoc_qemu_ask(card->qemu, "writel 0x%x 0x%x\n",
			      config(card, MSI + PCI_MSI_ADDRESS_LO, 4),
			      config(card, MSI + PCI_MSI_DATA_32, 2));
	card->edges_signalled = card->soc.irq_edges;

	card->config[PCI_STATUS] &= ~PCI_STATUS_INTERRUPT;
	card->config[PCI_STATUS] |= pending ? PCI_STATUS_INTERRUPT : 0;
	if (intx != card->intx)
		vsoc_qemu_ask(card->qemu, "set_irq_in /machine/q35/ioapic unnamed-gpio-in %d %d\n",
			      INTX_PIN, intx);
	card->intx = intx;
}
