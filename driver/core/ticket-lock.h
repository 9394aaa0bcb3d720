/* SPDX-License-Identifier: MIT */
/*
 * A readers-writer lock that serves its tickets in order. Taking a ticket never blocks, so
 * a thread can take tickets for many locks in one atomic step, and no cycle of waiting
 * can form. The caller guards the lock with a mutex, and does the waiting.
 */
#ifndef RTA_CORE_TICKET_LOCK_H
#define RTA_CORE_TICKET_LOCK_H

#include <stdbool.h>
#include <stdint.h>

enum rta_access {
	RTA_READ,
	RTA_WRITE,
};

struct rta_ticket_counts {
	uint64_t reads, writes;
};

/* All zeros is unlocked. */
struct rta_ticket_lock {
	struct rta_ticket_counts taken, returned;
	const void *sole_owner; /* of all tickets that are out, or NULL */
};

struct rta_ticket {
	enum rta_access access;
	struct rta_ticket_counts awaited; /* it is served once this many have been returned */
};

/*
 * An @owner, unless NULL, orders its own work and returns its tickets in order. So it need
 * not wait for itself, which lets a queue overlap submissions that use the same buffer.
 */
static inline void rta_ticket_take(struct rta_ticket_lock *lock, struct rta_ticket *ticket,
				   const void *owner)
{
	bool idle = lock->taken.reads == lock->returned.reads &&
		    lock->taken.writes == lock->returned.writes;

	lock->sole_owner = idle || lock->sole_owner == owner ? owner : NULL;
	ticket->awaited = lock->sole_owner ? lock->returned : lock->taken;
	if (ticket->access == RTA_WRITE) {
		lock->taken.writes++;
	} else {
		ticket->awaited.reads = 0;
		lock->taken.reads++;
	}
}

static inline bool rta_ticket_served(const struct rta_ticket_lock *lock,
				     const struct rta_ticket *ticket)
{
	return lock->returned.reads >= ticket->awaited.reads &&
	       lock->returned.writes >= ticket->awaited.writes;
}

static inline void rta_ticket_return(struct rta_ticket_lock *lock, const struct rta_ticket *ticket)
{
	if (ticket->access == RTA_WRITE)
		lock->returned.writes++;
	else
		lock->returned.reads++;
}

#endif
