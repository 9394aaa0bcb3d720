// SPDX-License-Identifier: MIT
#include "core/device.h"

void rta_call_begin(struct rta_call *call, struct rta_device *device)
{
	rta_job_ring_init(&call->ring, &device->core);
	rta_run_begin(&call->run, &call->ring);
}

int rta_call_acquire(struct rta_call *call, struct rta_error *error)
{
	int ret = rta_reservation_submit(&call->run.reservation, NULL, error);

	if (ret)
		return ret;
	rta_reservation_acquire(&call->run.reservation, true);
	call->saved = rta_fpenv_enter();
	return 0;
}

int rta_call_end(struct rta_call *call, int ret, struct rta_error *error)
{
	int result = rta_run_drain(&call->run, ret ? NULL : error);

	rta_fpenv_leave(call->saved);
	rta_reservation_release(&call->run.reservation);
	return ret ? ret : result;
}

int rta_call_to_read(struct rta_call *call, struct rta_device *device, rta_address address,
		     struct rta_error *error)
{
	int ret = rta_device_enter(device, error);

	if (ret)
		return ret;
	rta_call_begin(call, device);
	rta_reserve(&call->run.reservation, address, RTA_READ);
	return rta_call_acquire(call, error);
}
