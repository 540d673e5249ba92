/* wake.c - how Coppice's own thread sleeps, and is woken */
#include "src/plugins/host/wake.h"

#include <pthread.h>

#include "src/plugins/host/host.h"

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t cond = PTHREAD_COND_INITIALIZER;
static bool woken;

extern void host_sleep_until(struct timespec when)
{
	slurm_mutex_lock(&mutex);
	if (!woken)
		pthread_cond_timedwait(&cond, &mutex, &when);
	woken = false;
	slurm_mutex_unlock(&mutex);
}

extern void host_wake(void)
{
	slurm_mutex_lock(&mutex);
	woken = true;
	slurm_cond_signal(&cond);
	slurm_mutex_unlock(&mutex);
}
