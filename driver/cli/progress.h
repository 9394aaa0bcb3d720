/* SPDX-License-Identifier: MIT */
/* A progress bar on standard error, if that is a terminal. */
#ifndef CLI_PROGRESS_H
#define CLI_PROGRESS_H

#include <stdbool.h>

struct progress {
	const char *label;
	double started, drawn_at;
	bool on_terminal;
};

/* Seconds on the monotonic clock. */
double now(void);

void progress_start(struct progress *progress, const char *label);
void progress_update(struct progress *progress, double share_done);

/* Wipes the bar. */
void progress_end(struct progress *progress);

#endif
