/* SPDX-License-Identifier: MIT */
/* Driving rta_soc through its registers and rings, by the steps of docs/registers.md. */
#ifndef RTA_VFIO_SHELL_H
#define RTA_VFIO_SHELL_H

#include "base/stream.h"
#include "vfio/kernel.h"

struct rta_shell {
	void *registers;
	struct rta_window window;
	uint32_t memory_size;
	uint32_t ring_size; /* of each; they are the end of the window */

	/* Bytes since the start. */
	uint32_t submitted, consumed, received;
	bool backlogged; /* the last rta_shell_send() filled the ring */
};

/* Reads alone, and so is harmless to a device of another kind. */
int rta_shell_identify(const struct rta_shell *shell, uint32_t *features, struct rta_error *error);

/* Aborts what is running, and waits until the device has let go of the bus. */
int rta_shell_stop(const struct rta_shell *shell, unsigned int timeout_ms, struct rta_error *error);

/* The shell is stopped. */
int rta_shell_start(struct rta_shell *shell, struct rta_error *error);

/* Moves as much of @stream's commands as fits into the ring, and rings the doorbell. */
void rta_shell_send(struct rta_shell *shell, struct rta_stream *stream);

/* Hands all that is in the completion ring to @stream. */
int rta_shell_receive(struct rta_shell *shell, struct rta_stream *stream, struct rta_error *error);

/* Fails if the shell has a fault of its own. The core's come as completions. */
int rta_shell_check(const struct rta_shell *shell, struct rta_error *error);

/* Whether the interrupt rises when there is work for the three functions above. */
void rta_shell_enable_interrupt(const struct rta_shell *shell, bool enabled);

/* A number that changes while the device works. */
uint32_t rta_shell_activity(const struct rta_shell *shell);

#endif
