/* SPDX-License-Identifier: MIT */
/* Ctrl-C, and the other signals that ask a program to stop. */
#ifndef CLI_INTERRUPT_H
#define CLI_INTERRUPT_H

#include <rtaccel/rtaccel.h>

/* From now on such a signal ends the program at once, with one line and the status 1. */
void interrupt_catch(void);

/* From now on there is something to undo, so a signal is only noted, and cancels @devices. */
void interrupt_defer(struct rta_device *first, struct rta_device *second);

/* Returns -ECANCELED once a signal has been noted. */
int interrupt_check(struct rta_error *error);

#endif
