/* SPDX-License-Identifier: MIT */
/* Playing what RTACCEL_CAPTURE recorded, on any device. docs/capture.md is the guide. */
#ifndef RTACCEL_REPLAY_H
#define RTACCEL_REPLAY_H

#include <rtaccel/device.h>

enum rta_replay_flags {
	RTA_REPLAY_REDUCE = 0x1, /* at a difference, make a capture of just that */
};

struct rta_replay_report {
	uint64_t commands, rays; /* that were played without a difference */

	/*
	 * With RTA_REPLAY_REDUCE and a difference: a capture of the memory as it was
	 * then, and of the first ray that differs. It has the whole command instead
	 * if no ray differs when traced alone. The caller passes it to free().
	 */
	void *reduced;
	size_t reduced_size;
	uint64_t reduced_rays;

	uint64_t reserved[8]; /* zeros */
};

/*
 * rta_replay() - Send @device the commands of a capture, and compare its answers with those there.
 * @capture: the bytes of the file, aligned to 16.
 * @flags: enum rta_replay_flags.
 * @report: is filled in whatever the result.
 *
 * The device must have no buffers, and no other user meanwhile.
 *
 * Return: -EBADMSG for the first difference, which the message names. A capture that is damaged
 * gives -EINVAL, and one of another version -ENOTSUP, both before any command is sent.
 */
RTA_API int rta_replay(struct rta_device *device, const void *capture, size_t size, uint32_t flags,
		       struct rta_replay_report *report, struct rta_error *error);

#endif
