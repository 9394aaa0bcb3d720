// SPDX-License-Identifier: MIT
#include "scene/crash.h"

#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "scene/util.h"

static const int crashes[] = { SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT };

static struct {
	char line[sizeof("rtaccel: \n") + sizeof(struct rta_error)];
	char stack[256 * 1024]; /* for the handler, since the crash may be a stack overflow */
	stack_t stack_before;
	struct sigaction actions_before[ARRAY_SIZE(crashes)];
} watch;

static void report_crash(int number __attribute__((unused)))
{
	(void)!write(STDERR_FILENO, watch.line, strlen(watch.line));
	_exit(EXIT_FAILURE);
}

void crash_watch(const char *path, const char *cause)
{
	const struct sigaction action = { .sa_handler = report_crash, .sa_flags = SA_ONSTACK };
	const stack_t stack = { .ss_sp = watch.stack, .ss_size = sizeof(watch.stack) };
	struct rta_error error = { 0 };

	describe_failure(&error, "%s: %s", path, cause);
	snprintf(watch.line, sizeof(watch.line), "rtaccel: %s\n", error.message);
	sigaltstack(&stack, &watch.stack_before);
	for (size_t i = 0; i < ARRAY_SIZE(crashes); i++)
		sigaction(crashes[i], &action, &watch.actions_before[i]);
}

void crash_unwatch(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(crashes); i++)
		sigaction(crashes[i], &watch.actions_before[i], NULL);
	sigaltstack(&watch.stack_before, NULL);
}
