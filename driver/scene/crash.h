/* SPDX-License-Identifier: MIT */
/* Turning a crash in a reader that is not ours into a message that names the file. */
#ifndef SCENE_CRASH_H
#define SCENE_CRASH_H

/* Between these, a crash prints "rtaccel: PATH: CAUSE" and ends the process as a failure. */
void crash_watch(const char *path, const char *cause);
void crash_unwatch(void);

#endif
