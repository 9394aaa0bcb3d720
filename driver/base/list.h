/* SPDX-License-Identifier: MIT */
/* Intrusive, circular, doubly linked lists, as in the Linux kernel. */
#ifndef RTA_BASE_LIST_H
#define RTA_BASE_LIST_H

#include "base/util.h"

struct list_head {
	struct list_head *next, *previous;
};

static inline void list_init(struct list_head *head)
{
	head->next = head->previous = head;
}

static inline bool list_empty(const struct list_head *head)
{
	return head->next == head;
}

static inline void list_add_tail(struct list_head *entry, struct list_head *head)
{
	*entry = (struct list_head){ head, head->previous };
	head->previous->next = entry;
	head->previous = entry;
}

static inline void list_del(struct list_head *entry)
{
	entry->previous->next = entry->next;
	entry->next->previous = entry->previous;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): @at is declared here. */
#define list_for_each(at, head) \
	for (struct list_head *at = (head)->next; (at) != (head); (at) = (at)->next)
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
