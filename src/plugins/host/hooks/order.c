/*
 * order.c - the order in which Slurm's schedulers see the waiting jobs
 *
 * A ranking walks all of them, and on a busy cluster one is always due. So
 * rankings get a part of the processor time that slurmctld uses, and in between
 * only newcomers are placed. Limits and held room do not depend on the ranking:
 * the gate looks at the ledger itself.
 */
#include "src/plugins/host/hooks/order.h"

#include "src/plugins/host/backend/trial.h"
#include "src/plugins/host/record/reservation.h"
#include "src/plugins/host/sync/sync.h"

#define RANKING_PART 0.01

/* Seconds of processor time */
#define MIN_INCOME 0.001 /* each second */
#define MAX_DEBT 0.05

static double debt;

/* slurm_conf.last_update when Slurm last asked about preemption, and sorted */
static time_t asked, sorted;

/* Some reservation has MaxStartDelay, and takes back its time by preemption. */
static bool time_is_lent;

static bool _is_reserved(const job_queue_rec_t *rec)
{
	const slurmctld_resv_t *resv =
		rec->resv_ptr ? rec->resv_ptr : rec->job_ptr->resv_ptr;

	return host_reserved_nodes(resv) || (resv && !host_lets_roam(resv));
}

/* A task that Slurm has only just split off stands where its array does. */
static const cop_job_t *_find(const job_queue_rec_t *rec)
{
	const cop_job_t *job = cop_job_find(host.ledger, rec->job_id);

	return job ? job :
		     cop_job_find(host.ledger, rec->job_ptr->array_job_id);
}

static int64_t _rank(const job_queue_rec_t *rec)
{
	const cop_job_t *job;
	const cop_job_part_t *job_part;

	if (_is_reserved(rec))
		return INT64_MAX;
	if (!(job = _find(rec)))
		return 0;
	job_part = job->part_count == 1 ?
			   job->parts :
			   cop_job_find_part(job, rec->part_ptr->name);
	return job_part ? cop_order_sort_key(host.sched->order, job, job_part) :
			  0;
}

/*
 * Under UserShare, a job's place in Coppice's line stands in for its priority.
 * PriorityTier still comes first. RET a number that is higher for an earlier
 * job
 */
static int64_t _turn(const job_queue_rec_t *rec)
{
	const cop_job_t *job = _find(rec);
	int64_t tier = rec->part_ptr ? rec->part_ptr->priority_tier : 0;

	return (tier << 32) -
	       (job && job->state == COP_WAITING ? job->place : UINT32_MAX);
}

static void _rank_pending(void)
{
	double started = host_clock();
	double cpu = host_seconds(CLOCK_THREAD_CPUTIME_ID);

	cop_order_rank_pending(host.sched->order);
	debt += host_seconds(CLOCK_THREAD_CPUTIME_ID) - cpu;
	host_spend(HOST_TIME_ORDER, started);
}

extern void host_order_earn(void)
{
	static double used_before;
	double used = host_seconds(CLOCK_PROCESS_CPUTIME_ID);

	debt -= MAX(RANKING_PART * (used - used_before), MIN_INCOME);
	debt = MAX(debt, 0);
	used_before = used;
}

extern bool host_order_renew(void)
{
	if (host_sync_is_behind())
		host_settle_submitted();
	if (!cop_order_is_stale(host.sched->order))
		return true;
	if (debt < MAX_DEBT) {
		_rank_pending();
		return true;
	}
	cop_order_rank_newcomers(host.sched->order);
	return false;
}

/*
 * With preemption enabled Slurm walks all jobs for candidates at each
 * selection, and only a trial or a reservation has any. The sort needs it
 * enabled too, but asks once for each update of slurm_conf and keeps the
 * answer.
 */
extern bool cop_host_needs_preemption(void)
{
	if (host_in_trial())
		return host_trial_needs_preemption();
	asked = slurm_conf.last_update;
	return sorted != asked || time_is_lent;
}

static int _lends_time(void *resv_ptr, void *arg)
{
	(void) arg;
	return ((slurmctld_resv_t *) resv_ptr)->max_start_delay > 0;
}

/* A sort of two blank records has Slurm ask, where too few jobs wait. */
extern void host_order_review_preemption(void)
{
	static job_record_t job;
	job_queue_rec_t blank = { .job_ptr = &job }, *rec = &blank;
	bool was_lent = time_is_lent;

	time_is_lent = host.own_preempt && resv_list &&
		       list_find_first_ro(resv_list, _lends_time, NULL);
	if (time_is_lent && !was_lent)
		schedule(true);
	if (sorted != asked)
		sort_job_queue2(&rec, &rec);
}

/*
 * Nothing changes during a sort, so only its first call finds work here. After
 * a no, Slurm asks about the same two the other way round.
 */
extern bool cop_host_goes_before(const job_queue_rec_t *a,
				 const job_queue_rec_t *b)
{
	static struct {
		const job_queue_rec_t *a, *b;
		bool answer;
	} next;
	int64_t a_rank, b_rank;
	bool expected = a == next.a && b == next.b;

	next.a = NULL;
	if (expected)
		return next.answer;
	sorted = asked;
	if (!host.enforcing || a == b)
		return false;
	host_order_renew();
	a_rank = _rank(a);
	b_rank = _rank(b);
	if (a_rank == b_rank && a_rank != INT64_MAX &&
	    host.sched->order->by_place) {
		a_rank = _turn(a);
		b_rank = _turn(b);
	}
	if (a_rank > b_rank)
		return true;
	next.a = b;
	next.b = a;
	next.answer = b_rank > a_rank;
	return false;
}
