// SPDX-License-Identifier: MIT
#include "base/thread.h"

#include <limits.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "base/error.h"
#include "base/util.h"

/*
 * The default of 8 MiB a thread would count against a limit on address space. Our code
 * needs 64 KiB; the rest is for the program's thread-local data, which shares the stack.
 */
#define STACK_SIZE (1 << 20)

/* Shaders run on these stacks too, and their frames could leap over the usual single page. */
#define GUARD_SIZE (1 << 20)

/* With its first malloc(), glibc reserves 64 MiB for a thread. */
#define ADDRESS_SPACE_PER_THREAD ((64 << 20) + STACK_SIZE + GUARD_SIZE)

/* The kernel refuses a mask that is smaller than its own, which has up to 8,192 bits. */
#define MAX_CPUS 8192

int rta_thread_start(pthread_t *thread, void *(*run)(void *), void *argument,
		     struct rta_error *error)
{
	pthread_attr_t attributes;
	sigset_t all, saved;
	int ret;

	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, STACK_SIZE);
	pthread_attr_setguardsize(&attributes, GUARD_SIZE);
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &saved);
	ret = pthread_create(thread, &attributes, run, argument);
	/* This says that the program's thread-local data did not fit. */
	if (ret == EINVAL)
		ret = pthread_create(thread, NULL, run, argument);
	pthread_sigmask(SIG_SETMASK, &saved, NULL);
	pthread_attr_destroy(&attributes);
	return ret ? rta_fail(error, -ENOMEM, "no resources for another thread") : 0;
}

/* Number @index, from 0, in a cgroup's file. It is not positive for "max" or a missing file. */
static long read_number(const char *directory, const char *name, int index)
{
	char path[PATH_MAX], line[64] = "", *rest = line;
	long number = 0;
	FILE *file;

	if (snprintf(path, sizeof(path), "%s/%s", directory, name) >= (int)sizeof(path))
		return 0;
	file = fopen(path, "re");
	if (!file)
		return 0;
	if (fgets(line, sizeof(line), file)) {
		for (int i = 0; i <= index; i++)
			number = strtol(rest, &rest, 10);
	}
	fclose(file);
	return number;
}

static long quota_of_group(const char *directory, bool version_2)
{
	long quota = read_number(directory, version_2 ? "cpu.max" : "cpu.cfs_quota_us", 0);
	long period =
		read_number(directory, version_2 ? "cpu.max" : "cpu.cfs_period_us", version_2);

	return quota > 0 && period > 0 ? DIV_ROUND_UP(quota, period) : LONG_MAX;
}

/*
 * The quota of any ancestor binds too. In a container the upper groups are hidden, so
 * the path may not exist and the mount's own directory holds the quota.
 */
static long quota_of_hierarchy(const char *root, char *group, bool version_2)
{
	long cpus = LONG_MAX;

	for (char *end = group + strlen(group); end; end = strrchr(group, '/')) {
		char directory[PATH_MAX];
		long quota;

		*end = '\0';
		snprintf(directory, sizeof(directory), "%s/sys/fs/cgroup%s%s", root,
			 version_2 ? "" : "/cpu", group);
		quota = quota_of_group(directory, version_2);
		cpus = MIN(cpus, quota);
	}
	return cpus;
}

static bool lists_cpu(char *controllers)
{
	for (const char *name; (name = strsep(&controllers, ","));) {
		if (!strcmp(name, "cpu"))
			return true;
	}
	return false;
}

/* Each line of /proc/self/cgroup is "ID:CONTROLLERS:PATH", with no controllers in version 2. */
static long quota_of_process(const char *root)
{
	char line[PATH_MAX];
	long cpus = LONG_MAX;
	FILE *file;

	snprintf(line, sizeof(line), "%s/proc/self/cgroup", root);
	file = fopen(line, "re");
	if (!file)
		return cpus;
	while (fgets(line, sizeof(line), file)) {
		char *rest = line, *controllers;

		strsep(&rest, ":");
		controllers = strsep(&rest, ":");
		if (rest && (!*controllers || lists_cpu(controllers))) {
			long quota = quota_of_hierarchy(root, strsep(&rest, "\n"), !*controllers);

			cpus = MIN(cpus, quota);
		}
	}
	fclose(file);
	return cpus;
}

/* Workers may take an eighth of a limit on address space, and the rest is the program's. */
static long threads_within_limit(void)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_AS, &limit))
		return MAX_CPUS;
	return 1 + MIN(limit.rlim_cur / 8 / ADDRESS_SPACE_PER_THREAD, MAX_CPUS);
}

unsigned int rta_usable_cpus(const char *root)
{
	cpu_set_t mask[MAX_CPUS / CPU_SETSIZE];
	long allowed = 1, quota = quota_of_process(root), room = threads_within_limit();

	if (!sched_getaffinity(0, sizeof(mask), mask))
		allowed = CPU_COUNT_S(sizeof(mask), mask);
	return MIN(allowed, MIN(quota, room));
}
