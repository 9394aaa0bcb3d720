// SPDX-License-Identifier: MIT
/* Drawing the progress bar. */
#include "cli/progress.h"

#include <stdio.h>
#include <time.h>
#include <unistd.h>

#define BAR "##############################"
#define REDRAW_SECONDS 0.1
#define LINE_WIDTH 70

double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

void progress_start(struct progress *progress, const char *label)
{
	*progress = (struct progress){ .label = label,
				       .started = now(),
				       .on_terminal = isatty(STDERR_FILENO) };
	progress_update(progress, 0);
}

void progress_update(struct progress *progress, double share_done)
{
	const int width = sizeof(BAR) - 1;
	double time = now(), spent = time - progress->started;
	char left[32] = "";

	if (!progress->on_terminal || time - progress->drawn_at < REDRAW_SECONDS)
		return;
	progress->drawn_at = time;
	if (spent > 1 && share_done > 0.01) {
		int seconds = (int)(spent / share_done - spent + 1);

		snprintf(left, sizeof(left), "%d:%02d left", seconds / 60, seconds % 60);
	}
	fprintf(stderr, "\r%-9s [%-*.*s] %3d%%  %-12s", progress->label, width,
		(int)(share_done * width), BAR, (int)(share_done * 100), left);
}

void progress_end(struct progress *progress)
{
	if (progress->on_terminal)
		fprintf(stderr, "\r%*s\r", LINE_WIDTH, "");
}
