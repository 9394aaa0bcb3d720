// SPDX-License-Identifier: MIT
/* Queues that the application makes: their timelines, their errors and their descriptors. */
#include <poll.h>
#include <pthread.h>
#include <sys/eventfd.h>

#include "rig.h"

#define ROUNDS 2000

static const struct rta_command bad_fill = { RTA_COMMAND_FILL, .fill = { 4, 4, 0 } };

static struct rta_queue *new_queue(struct rig *rig)
{
	struct rta_queue *queue;

	assert_done(rig, rta_queue_create(rig->device, 0, &queue, &rig->error));
	return queue;
}

static void each_queue_has_its_own_timeline(void **state)
{
	struct rig *rig = *state;
	struct rta_queue *first = new_queue(rig), *second = new_queue(rig), *none;
	uint64_t fence;

	for (uint64_t i = 1; i <= 3; i++) {
		assert_done(rig, rta_queue_submit(first, NULL, 0, &fence, &rig->error));
		assert_int_equal(fence, i);
	}
	assert_done(rig, rta_queue_submit(second, &bad_fill, 1, &fence, &rig->error));
	assert_int_equal(fence, 1);
	assert_refused(rig, rta_queue_wait(second, 1, RTA_FOREVER, &rig->error), -EFAULT, "dest");
	assert_refused(rig, rta_queue_wait(second, 2, 0, &rig->error), -EINVAL, "not been");
	assert_done(rig, rta_queue_wait(first, 3, RTA_FOREVER, &rig->error));
	assert_done(rig, rta_queue_wait(first, 1, 0, &rig->error));
	assert_int_equal(rta_queue_completed(first), 3);
	assert_int_equal(rta_queue_completed(rta_default_queue(rig->device)), 0);

	rta_queue_destroy(first);
	rta_queue_destroy(rta_default_queue(rig->device));
	assert_done(rig, rta_queue_submit(rta_default_queue(rig->device), NULL, 0, &fence, NULL));
	assert_done(rig, rta_wait(rig->device, fence, RTA_FOREVER, &rig->error));
	assert_refused(rig, rta_queue_create(rig->device, 1, &none, &rig->error), -EINVAL, "flags");
}

struct client {
	pthread_t thread;
	struct rta_queue *queue;
	struct rta_command command;
	int refusals;
};

static void *submit_without_fences(void *argument)
{
	struct client *client = argument;

	for (int round = 0; round < ROUNDS; round++) {
		uint64_t fence;

		if (!rta_queue_submit(client->queue, &client->command, 1, NULL, NULL) &&
		    !rta_queue_submit(client->queue, NULL, 0, &fence, NULL))
			client->refusals +=
				rta_queue_wait(client->queue, fence, RTA_FOREVER, NULL) != 0;
	}
	return NULL;
}

static void a_refusal_stays_on_its_queue(void **state)
{
	struct rig *rig = *state;
	rta_address word = rta_buffer_address(rig_buffer(rig, RTA_HEAP_HOST, 4));
	struct client clients[] = {
		{ .queue = new_queue(rig), .command = bad_fill },
		{ .queue = new_queue(rig),
		  .command = { RTA_COMMAND_FILL, .fill = { word, 4, 1 } } },
	};

	for (size_t i = 0; i < ARRAY_SIZE(clients); i++)
		pthread_create(&clients[i].thread, NULL, submit_without_fences, &clients[i]);
	for (size_t i = 0; i < ARRAY_SIZE(clients); i++)
		pthread_join(clients[i].thread, NULL);
	assert_int_equal(clients[0].refusals, ROUNDS);
	assert_int_equal(clients[1].refusals, 0);
}

static void work_that_a_reset_dropped_is_reported(void **state)
{
	struct rig *rig = *state;
	struct rta_queue *queue = new_queue(rig);
	uint64_t fence;

	rta_device_cancel(rig->device);
	assert_done(rig, rta_queue_submit(queue, NULL, 0, NULL, &rig->error));
	assert_done(rig, rta_device_reset(rig->device, &rig->error));
	assert_done(rig, rta_queue_submit(queue, NULL, 0, &fence, &rig->error));
	assert_refused(rig, rta_queue_wait(queue, fence, RTA_FOREVER, &rig->error), -ECANCELED,
		       "without a fence");
}

static void completions_can_be_polled(void **state)
{
	struct rig *rig = *state;
	struct rta_queue *queue = new_queue(rig);
	struct pollfd event = { rta_queue_fd(queue, &rig->error), POLLIN, 0 };
	eventfd_t count;
	uint64_t fence;

	assert_true(event.fd >= 0);
	assert_int_equal(poll(&event, 1, 0), 0);
	assert_done(rig, rta_queue_submit(queue, &bad_fill, 1, &fence, &rig->error));
	assert_int_equal(poll(&event, 1, -1), 1);
	assert_refused(rig, rta_queue_wait(queue, fence, 0, &rig->error), -EFAULT, "dest");
	assert_int_equal(eventfd_read(event.fd, &count), 0);
	assert_int_equal(poll(&event, 1, 0), 0);

	/* A descriptor that is asked for late does not miss what has finished. */
	assert_done(rig, rta_submit(rig->device, NULL, 0, &fence, &rig->error));
	assert_done(rig, rta_wait(rig->device, fence, RTA_FOREVER, &rig->error));
	event.fd = rta_queue_fd(rta_default_queue(rig->device), &rig->error);
	assert_int_equal(poll(&event, 1, 0), 1);
}

static void destroying_waits_for_earlier_work(void **state)
{
	struct rig *rig = *state;
	struct rta_queue *queue = new_queue(rig);
	struct rta_buffer *buffer = rig_buffer(rig, RTA_HEAP_DEVICE, 64);
	struct rta_command fill = { RTA_COMMAND_FILL,
				    .fill = { rta_buffer_address(buffer), 64, 0 } };
	uint64_t fence;

	for (int i = 0; i < 100; i++)
		assert_done(rig, rta_queue_submit(queue, &fill, 1, NULL, &rig->error));
	assert_done(rig, rta_queue_submit(queue, NULL, 0, &fence, &rig->error));
	rta_buffer_destroy(buffer);
	assert_done(rig, rta_queue_wait(queue, fence, 0, &rig->error));

	buffer = rig_buffer(rig, RTA_HEAP_HOST, 64);
	fill.fill.dest = rta_buffer_address(buffer);
	for (fill.fill.value = 1; fill.fill.value <= 100; fill.fill.value++)
		assert_done(rig, rta_queue_submit(queue, &fill, 1, NULL, &rig->error));
	rta_queue_destroy(queue);
	assert_int_equal(*(const uint32_t *)rta_buffer_map(buffer), 100);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		rig_test(each_queue_has_its_own_timeline),
		rig_test(a_refusal_stays_on_its_queue),
		rig_test(work_that_a_reset_dropped_is_reported),
		rig_test(completions_can_be_polled),
		rig_test(destroying_waits_for_earlier_work),
	};

	return rig_run(tests, ARRAY_SIZE(tests));
}
