/* SPDX-License-Identifier: MIT */
/*
 * A QEMU with a PCI device in this process. Its x-pci-proxy-dev forwards configuration and BAR
 * accesses, and its RAM is shared. That device interrupts only through KVM, so interrupts go in
 * through the qtest protocol.
 */
#ifndef RTA_VSOC_QEMU_H
#define RTA_VSOC_QEMU_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/types.h>

#define VSOC_PCI_SLOT 4

struct vsoc_qemu {
	pid_t pid;
	int proxy;
	FILE *qtest;
	uint8_t *ram;
	uint64_t ram_size;
};

struct vsoc_access {
	enum {
		VSOC_CONFIG,
		VSOC_BAR,
		VSOC_RESET
	} space;
	bool writing;
	unsigned int size;
	uint64_t address, value;
};

/* Runs @command, with the options for the machine, its RAM and the device added. */
void vsoc_qemu_start(struct vsoc_qemu *qemu, char **command, uint64_t ram_size);

/* Returns 1 with an access, which must be answered; 0 if there is none; -1 once QEMU has ended. */
int vsoc_qemu_receive(struct vsoc_qemu *qemu, bool wait, struct vsoc_access *access);
void vsoc_qemu_answer(struct vsoc_qemu *qemu, uint64_t value);

/* The byte of RAM at a physical address, with the rest of its page after it, or NULL. */
void *vsoc_qemu_ram(const struct vsoc_qemu *qemu, uint64_t address);

/* Runs a qtest command, and returns the number that it answers with, if any. */
uint64_t vsoc_qemu_ask(struct vsoc_qemu *qemu, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

/* Returns the exit status, as a shell would give it. */
int vsoc_qemu_wait(struct vsoc_qemu *qemu);

#endif
