/* SPDX-License-Identifier: MIT */
/*
 * Holding a thread inside the library, so that a test of threads does not depend on their timing.
 * The linker routes one of the library's own calls through a function that waits here.
 */
#ifndef TESTS_CORE_BARRIER_H
#define TESTS_CORE_BARRIER_H

#include <stdatomic.h>
#include <stdbool.h>
#include <unistd.h>

/* Whether @counter reaches @count. Only a failing test waits the full half minute. */
static inline bool reaches(const atomic_int *counter, int count)
{
	for (int i = 0; i < 30000 && *counter < count; i++)
		usleep(1000);
	return *counter >= count;
}

struct barrier {
	atomic_bool armed;
	atomic_int arrived, opened;
	atomic_bool timed_out;
};

static inline void barrier_arm(struct barrier *barrier)
{
	barrier->arrived = barrier->opened = 0;
	barrier->timed_out = false;
	barrier->armed = true;
}

/* The first thread to come after barrier_arm() waits until @opened is set. */
static inline void barrier_pass(struct barrier *barrier)
{
	if (!atomic_exchange(&barrier->armed, false))
		return;
	barrier->arrived++;
	barrier->timed_out = !reaches(&barrier->opened, 1);
}

#endif
