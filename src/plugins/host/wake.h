/* wake.h - how Coppice's own thread sleeps, and is woken; no lock is needed */
#ifndef COP_HOST_WAKE_H
#define COP_HOST_WAKE_H

#include <time.h>

/* Returns at that time of day, or as soon as there has been a host_wake(). */
extern void host_sleep_until(struct timespec when);

extern void host_wake(void);

#endif
