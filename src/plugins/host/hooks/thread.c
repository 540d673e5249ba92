/*
 * thread.c - the work that is due by the clock, not by an event
 *
 * Slurm calls the plugins only when it schedules, which may be a minute apart,
 * and it has no timer for a grace period.
 */
#include "src/plugins/host/host.h"

#include <pthread.h>
#include <sys/prctl.h>

#include "src/common/sched/tick.h"
#include "src/plugins/host/backend/backend.h"
#include "src/plugins/host/backend/victim.h"
#include "src/plugins/host/command/tickets.h"
#include "src/plugins/host/hooks/hetjob.h"
#include "src/plugins/host/hooks/order.h"
#include "src/plugins/host/hooks/reclaim.h"
#include "src/plugins/host/hooks/resume.h"
#include "src/plugins/host/lock.h"
#include "src/plugins/host/record/cluster.h"
#include "src/plugins/host/sync/journal.h"
#include "src/plugins/host/sync/refresh.h"
#include "src/plugins/host/sync/sync.h"
#include "src/plugins/host/totals/keeper.h"
#include "src/plugins/host/totals/totals.h"
#include "src/plugins/host/wake.h"

#define REFRESH_PART 0.001 /* of the time */

/*
 * Holds of the locks for claims, each second, and those of them that may serve
 * none. Slurm has the locks between two holds.
 */
#define MAX_LOCKINGS 12
#define MAX_IN_VAIN 4

#define LAST_COUNT_SECONDS 5 /* that a stop waits for the locks */

static struct {
	pthread_mutex_t mutex;
	pthread_t id;
	_Atomic bool running;
	_Atomic bool awaits_totals; /* in _save_totals_at_stop() */
} thread = { .mutex = PTHREAD_MUTEX_INITIALIZER };

/* RET as host_lock(). step returns whether it has work left. */
static bool _finish(bool (*step)(void))
{
	bool locked = host_lock_renew();

	while (locked && step())
		locked = host_lock_renew();
	return locked;
}

/* No victim is killed before the journal has its signal. RET as host_lock() */
static bool _end_graces(void)
{
	host_victims_note_graces_over();
	return host_journal_save() && _finish(host_victims_end_graces);
}

/* No warning goes out before the choice is on disk. RET as host_lock() */
static bool _warn_victims(void)
{
	return host_journal_save() && _finish(host_victims_warn);
}

static void _refresh(void)
{
	if (!host_refresh_within(REFRESH_PART)) {
		host_cluster_watch();
		cop_tick_refresh(host.sched, false);
	}
	host_order_earn();
	cop_host_end_pass();
}

/*
 * One save has a hold's choices, and the warnings of the hold before.
 * RET as host_lock()
 */
static bool _serve_claims(void)
{
	bool claims_left = true;

	for (int lockings = 0, in_vain = 0;
	     claims_left && lockings < MAX_LOCKINGS && in_vain < MAX_IN_VAIN;
	     lockings++) {
		size_t claims;

		if (!host_lock_renew())
			return false;
		claims = host.ledger->claims.count;
		claims_left = host_reclaim();
		in_vain += host.ledger->claims.count <= claims;
		if (!_warn_victims())
			return false;
	}
	return host_journal_save();
}

/* Victims are ended, or resumed, even if coppice.conf has gone meanwhile. */
static void _tick(void)
{
	host_backend_read_parameters();
	host_order_review_preemption();
	if (!_end_graces() || !_warn_victims() || !host_journal_save() ||
	    !_finish(host_resume_victims) || !host.ledger || !host_lock_renew())
		return;
	_refresh();
	if (!host_lock_renew())
		return;
	host_review_prospects();
	host_totals_tick();
	if (_serve_claims() && host_lock_renew())
		host_hetjobs_start();
}

/* Once nobody waits for this, slurmctld may have freed what it would read. */
static void *_hand_over_totals(void *arg)
{
	(void) arg;
	host_lock_always();
	if (host.ledger && thread.awaits_totals) {
		host_settle_submitted();
		host_totals_hand_over(true);
	}
	host_unlock();
	return NULL;
}

/*
 * As slurmctld stops, it holds the burst buffer's mutex and waits for Coppice,
 * while some thread may have the job lock and want that mutex. So another
 * thread asks for the lock, and is not waited for without end.
 */
static void _save_totals_at_stop(void)
{
	struct timespec deadline = { time(NULL) + LAST_COUNT_SECONDS, 0 };
	pthread_t id;
	int fault;

	thread.awaits_totals = true;
	fault = pthread_create(&id, NULL, _hand_over_totals, NULL);
	if (!fault && (fault = pthread_timedjoin_np(id, NULL, &deadline)))
		pthread_detach(id);
	thread.awaits_totals = false;
	if (fault)
		error("coppice: the last seconds may be missing from the totals: %s",
		      slurm_strerror(fault));
}

/* Job times are whole seconds, so a tick is due just after each begins. */
static void *_run(void *arg)
{
	time_t last = 0;
	bool was_stopping = false;

	(void) arg;
	prctl(PR_SET_NAME, "coppice");
	while (thread.running) {
		time_t now = time(NULL);

		host_serve_ticket();
		if (now != last && host_lock()) {
			_tick();
			host_unlock();
		}
		/* The primary may read the totals before a backup stops. */
		if (slurmctld_config.shutdown_time && !was_stopping) {
			was_stopping = true;
			_save_totals_at_stop();
		}
		last = now;
		host_sleep_until((struct timespec){ now + 1, 20000000 });
	}
	return NULL;
}

extern void cop_host_run(void)
{
	slurm_mutex_lock(&thread.mutex);
	if (!slurmctld_config.shutdown_time)
		host_keeper_start();
	if (!thread.running && !slurmctld_config.shutdown_time) {
		thread.running = true;
		errno = pthread_create(&thread.id, NULL, _run, NULL);
		thread.running = !errno;
		if (!thread.running)
			error("coppice: cannot start a thread, and will try again: %m");
	}
	slurm_mutex_unlock(&thread.mutex);
}

extern void cop_host_pause(void)
{
	bool was_running;

	slurm_mutex_lock(&thread.mutex);
	was_running = thread.running;
	thread.running = false;
	slurm_mutex_unlock(&thread.mutex);
	host_wake();
	if (!was_running)
		return;
	pthread_join(thread.id, NULL);
	_save_totals_at_stop();
	host_keeper_stop();
}
