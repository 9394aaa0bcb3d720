/* SPDX-License-Identifier: MIT */
/* rtaccel: DXR ray tracing that gives the same hit on every device. Include this header. */
#ifndef RTACCEL_RTACCEL_H
#define RTACCEL_RTACCEL_H

#include <rtaccel/abi.h>
#include <rtaccel/device.h>
#include <rtaccel/dxr.h>
#include <rtaccel/pipeline.h>
#include <rtaccel/points.h>
#include <rtaccel/query.h>
#include <rtaccel/queue.h>
#include <rtaccel/replay.h>
#include <rtaccel/structure.h>

#endif
