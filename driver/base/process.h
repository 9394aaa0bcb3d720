/* SPDX-License-Identifier: MIT */
/* Telling a process from its forked children, with no global state and no system call. */
#ifndef RTA_BASE_PROCESS_H
#define RTA_BASE_PROCESS_H

#include <sys/mman.h>
#include <unistd.h>

#include "base/error.h"

struct rta_process_mark {
	bool *not_forked; /* in a page that the kernel zeroes in a child */
	pid_t pid;	  /* for kernels that cannot do that */
};

static inline int rta_process_mark_init(struct rta_process_mark *mark, struct rta_error *error)
{
	mark->not_forked =
		mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (mark->not_forked == MAP_FAILED)
		return rta_fail_memory(error);
	*mark->not_forked = !madvise(mark->not_forked, 1, MADV_WIPEONFORK);
	mark->pid = *mark->not_forked ? 0 : getpid();
	return 0;
}

static inline void rta_process_mark_release(struct rta_process_mark *mark)
{
	munmap(mark->not_forked, 1);
}

static inline bool rta_is_marked_process(const struct rta_process_mark *mark)
{
	return *mark->not_forked || getpid() == mark->pid;
}

#endif
