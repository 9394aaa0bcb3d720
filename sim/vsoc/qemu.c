// SPDX-License-Identifier: MIT
#include "qemu.h"

#include <err.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/util.h"

/* RAM beyond the first 2 GiB lies above 4 GiB. */
#define LOW_RAM (2ULL << 30)
#define HIGH_RAM_START (4ULL << 30)

/* The messages of QEMU's multi-process link, in the host's own layout. */
enum {
	PROXY_RETURN = 1,
	PROXY_CONFIG_WRITE = 2,
	PROXY_CONFIG_READ = 3,
	PROXY_BAR_WRITE = 4,
	PROXY_BAR_READ = 5,
	PROXY_RESET = 7,
};

struct proxy_header {
	int command;
	size_t size;
};

union proxy_body {
	struct {
		uint32_t address, value, size;
	} config;
	struct {
		uint64_t address, value;
		uint32_t size;
	} bar;
	char largest[256];
};

__attribute__((noreturn)) static void run_qemu(char **command, uint64_t ram_size, int ram,
					       int proxy, int qtest)
{
	char memory[128], device[64], chardev[64];
	char *const added[] = {
		"-machine",   "q35,memory-backend=ram,max-ram-below-4g=2G",
		"-object",    memory,
		"-device",    device,
		"-chardev",   chardev,
		"-qtest",     "chardev:qtest",
		"-qtest-log", "none",
		NULL,
	};
	size_t count = 0;
	char **all;

	snprintf(memory, sizeof(memory),
		 "memory-backend-file,id=ram,share=on,mem-path=/proc/self/fd/%d,size=%" PRIu64, ram,
		 ram_size);
	snprintf(device, sizeof(device), "x-pci-proxy-dev,addr=%x,fd=%d", VSOC_PCI_SLOT, proxy);
	snprintf(chardev, sizeof(chardev), "socket,id=qtest,fd=%d", qtest);
	while (command[count])
		count++;
	all = calloc(count + ARRAY_SIZE(added), sizeof(*all));
	if (all) {
		memcpy(all, command, count * sizeof(*all));
		memcpy(all + count, added, sizeof(added));
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		execvp(*all, all);
	}
	err(127, "%s", *command);
}

void vsoc_qemu_start(struct vsoc_qemu *qemu, char **command, uint64_t ram_size)
{
	int ram = memfd_create("guest RAM", 0), proxy[2], qtest[2];

	if (ram < 0 || ftruncate(ram, (off_t)ram_size) ||
	    socketpair(AF_UNIX, SOCK_STREAM, 0, proxy) ||
	    socketpair(AF_UNIX, SOCK_STREAM, 0, qtest))
		err(EXIT_FAILURE, "cannot connect to QEMU");
	*qemu = (struct vsoc_qemu){
		.proxy = proxy[0],
		.qtest = fdopen(qtest[0], "r"),
		.ram = mmap(NULL, ram_size, PROT_READ | PROT_WRITE, MAP_SHARED, ram, 0),
		.ram_size = ram_size,
		.pid = fork(),
	};
	if (!qemu->qtest || qemu->ram == MAP_FAILED || qemu->pid < 0)
		err(EXIT_FAILURE, "cannot start QEMU");
	if (!qemu->pid)
		run_qemu(command, ram_size, ram, proxy[1], qtest[1]);
	close(proxy[1]);
	close(qtest[1]);
	signal(SIGPIPE, SIG_IGN);
}

/* This also drops the file descriptors that some messages carry. */
static bool receive_all(const struct vsoc_qemu *qemu, void *bytes, size_t size)
{
	return !size || recv(qemu->proxy, bytes, size, MSG_WAITALL) == (ssize_t)size;
}

int vsoc_qemu_receive(struct vsoc_qemu *qemu, bool wait, struct vsoc_access *access)
{
	struct pollfd proxy = { .fd = qemu->proxy, .events = POLLIN };
	union proxy_body body = { 0 };
	struct proxy_header header;

	if (poll(&proxy, 1, wait ? -1 : 0) < 1)
		return 0;
	if (!receive_all(qemu, &header, sizeof(header)))
		return -1;
	if (header.size > sizeof(body))
		errx(EXIT_FAILURE, "this QEMU's x-pci-proxy-dev speaks another protocol");
	if (!receive_all(qemu, &body, header.size))
		return -1;

	switch (header.command) {
	case PROXY_CONFIG_WRITE:
	case PROXY_CONFIG_READ:
		*access = (struct vsoc_access){ VSOC_CONFIG, header.command == PROXY_CONFIG_WRITE,
						body.config.size, body.config.address,
						body.config.value };
		return 1;
	case PROXY_BAR_WRITE:
	case PROXY_BAR_READ:
		*access = (struct vsoc_access){ VSOC_BAR, header.command == PROXY_BAR_WRITE,
						body.bar.size, body.bar.address, body.bar.value };
		return 1;
	case PROXY_RESET:
		*access = (struct vsoc_access){ .space = VSOC_RESET };
		return 1;
	default: /* the map of RAM, which is known, and KVM's interrupt */
		return 0;
	}
}

/* If QEMU has gone, the next vsoc_qemu_receive() says so. */
void vsoc_qemu_answer(struct vsoc_qemu *qemu, uint64_t value)
{
	const struct {
		struct proxy_header header;
		uint64_t value;
	} message = { { PROXY_RETURN, sizeof(value) }, value };

	send(qemu->proxy, &message, sizeof(message), 0);
}

void *vsoc_qemu_ram(const struct vsoc_qemu *qemu, uint64_t address)
{
	if (address >= HIGH_RAM_START)
		address -= HIGH_RAM_START - LOW_RAM;
	else if (address >= LOW_RAM)
		return NULL;
	return address < qemu->ram_size ? qemu->ram + address : NULL;
}

uint64_t vsoc_qemu_ask(struct vsoc_qemu *qemu, const char *format, ...)
{
	char answer[256];
	va_list arguments;

	va_start(arguments, format);
	vdprintf(fileno(qemu->qtest), format, arguments);
	va_end(arguments);
	if (!fgets(answer, sizeof(answer), qemu->qtest))
		return 0;
	if (strncmp(answer, "OK", 2) != 0)
		errx(EXIT_FAILURE, "QEMU's qtest answered: %s", answer);
	return strtoull(answer + 2, NULL, 0);
}

int vsoc_qemu_wait(struct vsoc_qemu *qemu)
{
	int status;

	if (waitpid(qemu->pid, &status, 0) < 0)
		return EXIT_FAILURE;
	if (WIFEXITED(status))
		return WEXITSTATUS(status);
	warnx("QEMU died: %s", strsignal(WTERMSIG(status)));
	return 128 + WTERMSIG(status);
}
