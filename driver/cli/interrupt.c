// SPDX-License-Identifier: MIT
/* The handler of the signals that ask the command to stop. */
#include "cli/interrupt.h"

#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

#include "scene/util.h"

static atomic_bool deferred, noted;
static struct rta_device *_Atomic devices[2];

static void handle_signal(int number __attribute__((unused)))
{
	static const char message[] = "rtaccel: interrupted\n";

	if (!deferred) {
		(void)!write(STDERR_FILENO, message, sizeof(message) - 1);
		_exit(EXIT_FAILURE);
	}
	noted = true;
	for (size_t i = 0; i < ARRAY_SIZE(devices); i++)
		if (devices[i])
			rta_device_cancel(devices[i]);
}

void interrupt_catch(void)
{
	const struct sigaction action = { .sa_handler = handle_signal };
	struct sigaction hangup;

	sigaction(SIGINT, &action, NULL);
	sigaction(SIGTERM, &action, NULL);
	if (!sigaction(SIGHUP, NULL, &hangup) && hangup.sa_handler != SIG_IGN) /* nohup */
		sigaction(SIGHUP, &action, NULL);

	/* A write then fails, and is cleaned up like any other. */
	signal(SIGXFSZ, SIG_IGN);
	signal(SIGPIPE, SIG_IGN);
}

void interrupt_defer(struct rta_device *first, struct rta_device *second)
{
	deferred = true;
	devices[0] = first;
	devices[1] = second;
}

int interrupt_check(struct rta_error *error)
{
	return noted ? failure(error, -ECANCELED, "interrupted") : 0;
}
