/* lock.c - how and for how long Coppice's thread takes slurmctld's locks */
#include "src/plugins/host/lock.h"

#include <unistd.h>

#define SLICE_SECONDS 0.04

/* In processor time, so that a busy machine gets the same victims */
#define OVERDUE_SECONDS 0.15

static const slurmctld_lock_t locks = { .conf = READ_LOCK,
					.job = WRITE_LOCK,
					.node = WRITE_LOCK,
					.part = READ_LOCK,
					.fed = READ_LOCK };

static _Thread_local bool held;
static double taken_at, cpu_then;

/*
 * slurmctld starts the thread that saves its state once federation, MCS and the
 * step manager are set up. When it stops, the state may be saved for the last
 * time, and it holds the burst buffer's mutex while it waits for our thread.
 */
static bool _controller_runs(void)
{
	return slurmctld_config.thread_id_save &&
	       !slurmctld_config.shutdown_time;
}

extern void host_lock_always(void)
{
	lock_slurmctld(locks);
	held = true;
	taken_at = host_clock();
	cpu_then = host_seconds(CLOCK_THREAD_CPUTIME_ID);
}

extern bool host_lock(void)
{
	if (!_controller_runs())
		return false;
	host_lock_always();
	if (!_controller_runs())
		host_unlock();
	return held;
}

extern void host_unlock(void)
{
	if (!held)
		return;
	host.longest_hold = MAX(host.longest_hold, host_clock() - taken_at);
	held = false;
	unlock_slurmctld(locks);
}

extern bool host_lock_is_spent(void)
{
	return host_clock() - taken_at > SLICE_SECONDS;
}

extern bool host_lock_is_overdue(void)
{
	return host_seconds(CLOCK_THREAD_CPUTIME_ID) - cpu_then >
	       OVERDUE_SECONDS;
}

extern bool host_lock_renew(void)
{
	if (!host_lock_is_spent())
		return true;
	host_unlock();
	usleep(SLICE_SECONDS * USEC_IN_SEC);
	return host_lock();
}
