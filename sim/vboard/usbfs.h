/* SPDX-License-Identifier: MIT */
/* The kernel's part: one USB device in sysfs, and the ioctls of its node, through umockdev. */
#ifndef VBOARD_USBFS_H
#define VBOARD_USBFS_H

#include <umockdev.h>

#include "bus.h"

/* Until usbfs_stop(), this belongs to umockdev's one worker thread. */
struct usbfs {
	struct bus bus;
	UMockdevTestbed *testbed;
	UMockdevIoctlBase *handler;
	UMockdevIoctlClient *owner; /* who has claimed the interface */
	bool driver_detached;	    /* ftdi_sio */
	bool touched;		    /* by more than a request for descriptors */
	bool just_reaped;
};

/* Puts the device where programs that inherit the environment will find it. */
bool usbfs_start(struct usbfs *usbfs, GError **error);
void usbfs_stop(struct usbfs *usbfs);

#endif
