/*
 * backfill.c - which jobs hold a planned start, and what that keeps from others
 *
 * Backfill keeps no nodes for a start that lies past bf_window, so long small
 * jobs could pass a starving one for ever. Its plan is kept here, however far.
 */
#include "src/plugins/host/backfill.h"

#include "src/plugins/host/record/reservation.h"
#include "src/plugins/host/hooks/select.h"

typedef struct {
	uint32_t id;
	time_t start;
} plan_t;

/* The plans of the starving jobs, in the present cycle */
static struct {
	uint32_t cycle;

	/* Backfill may ask several times for one job; the last answer stands.
	 */
	plan_t last;
	bitstr_t *last_nodes;

	/* Of the jobs before that one: the earliest plan on each of nodes */
	bitstr_t *nodes;
	plan_t *earliest;
} plans;

/* RET a number for the present cycle that is never 0 */
static uint32_t _cycle(void)
{
	uint32_t cycle = slurmctld_diag_stats.bf_cycle_counter + 1;

	if (plans.cycle != cycle) {
		FREE_NULL_BITMAP(plans.last_nodes);
		FREE_NULL_BITMAP(plans.nodes);
		xfree(plans.earliest);
	}
	return plans.cycle = cycle;
}

/* RET whether BackfillDepth has room for the job's plan, and counts it */
static bool _within_depth(const cop_job_t *job, cop_queue_t *queue)
{
	if (queue->plan_cycle != _cycle()) {
		queue->plan_cycle = _cycle();
		queue->plans = queue->last_planned = 0;
	}
	if (queue->last_planned == job->id)
		return true;
	if (queue->plans >= queue->conf->backfill_depth)
		return false;
	queue->plans++;
	queue->last_planned = job->id;
	return true;
}

static void _merge_last_plan(void)
{
	if (!plans.nodes) {
		plans.nodes = bit_alloc(node_record_count);
		plans.earliest = xcalloc(node_record_count, sizeof(plan_t));
	}
	for (int i = 0; next_node_bitmap(plans.last_nodes, &i); i++)
		if (!bit_test(plans.nodes, i) ||
		    plans.last.start < plans.earliest[i].start)
			plans.earliest[i] = plans.last;
	bit_or(plans.nodes, plans.last_nodes);
}

static void _keep(const cop_job_t *job, bitstr_t *nodes, time_t start)
{
	if (plans.last_nodes && plans.last.id != job->id)
		_merge_last_plan();
	FREE_NULL_BITMAP(plans.last_nodes);
	plans.last = (plan_t){ job->id, start };
	plans.last_nodes = bit_copy(nodes);
}

static bool _delays(const cop_job_t *job, const cop_job_part_t *job_part,
		    const plan_t *plan)
{
	return plan->id != job->id &&
	       host.ledger->now + job_part->time_limit > plan->start;
}

extern int host_backfill_plan(const cop_selection_t *selection, cop_job_t *job,
			      cop_job_part_t *job_part)
{
	job_record_t *job_ptr = selection->job_ptr;
	cop_attempt_t attempt = { job, job_part, NULL,
				  host_has_reserved_room(job_ptr), false };
	time_t before = job_ptr->start_time, start;
	cop_verdict_t verdict;
	int rc;

	/* Else backfill would keep nodes for a job that the gate refuses. */
	if (host.warming || !cop_limits_check(host.ledger, &attempt, &verdict))
		return ESLURM_NODES_BUSY;
	/* Its components that fit now would be kept nodes for the others. */
	if (job_part->crowded_out && job->next_comp)
		return ESLURM_NODES_BUSY;
	if ((rc = host_select_now(selection, job, job_part)) != SLURM_SUCCESS)
		return rc;
	start = MAX(job_ptr->start_time,
		    selection->will_run ? selection->will_run->start : 0);
	if (start <= time(NULL))
		return SLURM_SUCCESS;
	if (job_part->crowded_out ||
	    !cop_limits_check_time(host.ledger, job_part, start, &verdict) ||
	    !_within_depth(job, job_part->assoc->queue)) {
		job_ptr->start_time = before;
		return ESLURM_NODES_BUSY;
	}
	if (job_part->starving && host.own_preempt && !host.ledger->one_queue)
		_keep(job, selection->nodes, start);
	return SLURM_SUCCESS;
}

extern bool host_backfill_binds(const job_record_t *job_ptr)
{
	return (job_ptr->bit_flags & BACKFILL_SCHED) && _cycle() &&
	       plans.last_nodes;
}

extern void host_backfill_mask(const cop_job_t *job,
			       const cop_job_part_t *job_part, bitstr_t *nodes)
{
	if (_delays(job, job_part, &plans.last))
		bit_and_not(nodes, plans.last_nodes);
	for (int i = 0; plans.nodes && next_node_bitmap(plans.nodes, &i); i++)
		if (_delays(job, job_part, &plans.earliest[i]))
			bit_clear(nodes, i);
}
