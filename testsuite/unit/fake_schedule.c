/* fake_schedule.c - the fake cluster's scheduler, and its side of reclaim */
#include <stdlib.h>
#include <string.h>

#include "src/common/limits/reason.h"
#include "src/common/order/rivals.h"
#include "testsuite/unit/fake.h"

#define MAX_PARTS 8

/* One entry in the scheduler's line */
typedef struct {
	fake_job_t *job;
	size_t job_part;
	int64_t rank;
} turn_t;

/* A job's components, each with its place, before any starts */
typedef struct {
	fake_job_t *jobs[MAX_PARTS];
	cop_job_part_t *parts[MAX_PARTS];
	fake_node_alloc_t *node_allocs[MAX_PARTS];
	size_t count;
} plan_t;

typedef enum {
	STARTED,
	GATED,
	NO_ROOM
} outcome_t;

static bool _describe(void *arg, const cop_job_t *record,
		      const cop_job_part_t *job_part, cop_wish_t *wish)
{
	const fake_t *fake = arg;
	const fake_ask_t *ask = &fake_job(fake, record->id)->ask;
	int partition = fake_partition(job_part->assoc->partition);

	fake_request(fake, ask, &wish->request);
	for (uint32_t i = 0; i < fake->node_count; i++)
		wish->nodes[i] = (cop_reach_t){
			.eligible = fake_eligible(fake, ask, partition, i),
			.required = ask->required == (int) i + 1,
			.group = fake->nodes[i].group,
		};
	wish->groups = ask->switches ? fake->groups : 0;
	wish->max_groups = ask->switches;
	return true;
}

static bool _confirm(void *arg, cop_trial_t *trial)
{
	fake_t *fake = arg;
	const fake_job_t *job = fake_job(fake, trial->job->id);
	fake_view_t *view = fake_view(
		fake, job, fake_partition(trial->job_part->assoc->partition),
		NULL);
	fake_node_alloc_t *node_allocs;
	bool placed;

	fake->confirms++;
	COP_EACH (const cop_job_t, gone, trial->gone)
		COP_EACH_HET_COMP (comp, gone)
			fake_view_without(view, fake_job(fake, comp->id), 1);
	for (uint32_t i = 0; i < fake->node_count; i++) {
		view[i].allowed &= trial->nodes[i];
		trial->nodes[i] = false;
	}
	node_allocs = fake_select(fake, job, view);
	placed = node_allocs;
	for (int i = 0; placed && i < job->ask.nodes; i++) {
		trial->nodes[node_allocs[i].node] = true;
		trial->cpus += node_allocs[i].has[FAKE_CPU];
	}
	free(node_allocs);
	free(view);
	return placed;
}

static bool _exempt(void *arg, const cop_job_t *record)
{
	const char *qos = fake_job(arg, record->id)->ask.qos;

	return qos && !strcmp(qos, "exempt");
}

static bool _cleaning(void *arg, uint32_t node)
{
	const fake_t *fake = arg;

	return fake->now < fake->nodes[node].clean_at;
}

static void _evict(void *arg, const cop_preemption_t *preemption)
{
	fake_t *fake = arg;
	fake_preemption_t *copy = cop_calloc(1, sizeof(*copy));

	copy->victim = fake_job(fake, preemption->victim->id);
	copy->claimant = fake_job(fake, preemption->claimant->id);
	copy->grounds = preemption->grounds;
	cop_vec_add(&fake->preemptions, copy);
}

static void _warn_victims(fake_t *fake)
{
	if (fake->audit)
		fake->audit(fake, fake->arg);
	for (; fake->carried_out < fake->preemptions.count;
	     fake->carried_out++) {
		const fake_preemption_t *preemption =
			fake->preemptions.items[fake->carried_out];
		const cop_job_t *victim = fake_record(fake, preemption->victim);
		int64_t grace = 0;

		COP_EACH_HET_COMP (comp, victim)
			grace = COP_MAX(
				grace,
				comp->parts->assoc->queue->conf->grace_time);
		COP_EACH_HET_COMP (comp, fake->site.act ? victim : NULL)
			fake_job(fake, comp->id)->killed_at = fake->now + grace;
	}
}

/* The fake cluster has no reservations to come. */
static bool _lasts(void *arg, const cop_job_t *record,
		   const cop_job_part_t *job_part, const cop_alloc_t *alloc,
		   time_t start)
{
	(void) arg;
	(void) record;
	(void) job_part;
	(void) alloc;
	(void) start;
	return true;
}

/* The core asks this before it hears each claim. */
static bool _out_of_time(void *arg)
{
	_warn_victims(arg);
	return false;
}

static int _compare_turns(const void *a, const void *b)
{
	const turn_t *x = a, *y = b;

	if (x->rank != y->rank)
		return x->rank > y->rank ? -1 : 1;
	if (x->job->ask.priority != y->job->ask.priority)
		return x->job->ask.priority > y->job->ask.priority ? -1 : 1;
	return x->job != y->job ? (int) (x->job->id - y->job->id) :
				  (int) (x->job_part - y->job_part);
}

static void _keep_to(const fake_t *fake, fake_view_t *view,
		     const cop_alloc_t *alloc)
{
	for (uint32_t i = 0, n = 0; i < fake->node_count; i++) {
		bool held = n < alloc->count && alloc->node_allocs[n].node == i;

		view[i].allowed &= held;
		n += held;
	}
}

/* Selects for the plan's next component: within claim, if there is one. */
static fake_node_alloc_t *_select_next(fake_t *fake, const plan_t *plan,
				       const cop_claim_t *claim)
{
	const fake_job_t *job = plan->jobs[plan->count];
	const cop_job_part_t *job_part = plan->parts[plan->count];
	fake_view_t *view = fake_view(
		fake, job, fake_partition(job_part->assoc->partition), claim);
	fake_node_alloc_t *node_allocs;

	for (uint32_t i = 0; i < fake->node_count; i++)
		view[i].allowed &= !_cleaning(fake, i);
	for (size_t i = 0; i < plan->count; i++)
		for (int n = 0; n < plan->jobs[i]->ask.nodes; n++)
			view[plan->node_allocs[i][n].node].allowed = false;
	if (claim)
		_keep_to(fake, view, claim->alloc);
	node_allocs = fake_select(fake, job, view);
	free(view);
	return node_allocs;
}

static bool _passes_with(fake_t *fake, cop_job_t *record,
			 cop_job_part_t *job_part,
			 const fake_node_alloc_t *node_allocs)
{
	cop_alloc_t *alloc = fake_alloc(fake, fake_job(fake, record->id),
					job_part->assoc->queue, node_allocs);
	cop_attempt_t attempt = { record, job_part, alloc, record->reserved,
				  false };
	cop_verdict_t verdict;
	bool passes = cop_limits_check(fake->ledger, &attempt, &verdict);

	cop_limits_note_over(fake->ledger, record, passes ? NULL : &verdict);
	cop_alloc_destroy(fake->ledger, alloc);
	return passes;
}

static outcome_t _plan_comp(fake_t *fake, plan_t *plan, cop_job_t *record,
			    cop_job_part_t *job_part)
{
	const cop_claim_t *claim =
		record->claimant ? record->claimant->claims : NULL;
	fake_node_alloc_t *node_allocs = NULL;
	cop_verdict_t verdict;

	if (!cop_limits_check_part(fake->ledger, record, job_part, &verdict))
		return GATED;
	plan->jobs[plan->count] = fake_job(fake, record->id);
	plan->parts[plan->count] = job_part;
	for (; claim && !node_allocs; claim = claim->next)
		node_allocs = _select_next(fake, plan, claim);
	if (!node_allocs && !(node_allocs = _select_next(fake, plan, NULL)))
		return NO_ROOM;
	plan->node_allocs[plan->count++] = node_allocs;
	return STARTED;
}

/* As in Slurm, a component that is refused takes back those that started. */
static outcome_t _carry_out(fake_t *fake, plan_t *plan)
{
	for (size_t i = 0; i < plan->count; i++) {
		fake_job_t *job = plan->jobs[i];

		if (!_passes_with(fake, fake_record(fake, job), plan->parts[i],
				  plan->node_allocs[i])) {
			if (i)
				fake_requeue(fake, job);
			return GATED;
		}
		fake_start(fake, job, plan->parts[i], plan->node_allocs[i]);
		plan->node_allocs[i] = NULL;
	}
	return STARTED;
}

static outcome_t _try_task(fake_t *fake, const turn_t *turn)
{
	cop_job_t *record = fake_record(fake, turn->job);
	outcome_t outcome = STARTED;
	plan_t plan = { 0 };
	int licenses = 0;

	COP_EACH_HET_COMP (comp, record) {
		if (outcome == STARTED)
			outcome = _plan_comp(
				fake, &plan, comp,
				&comp->parts[comp == record ? turn->job_part :
							      0]);
		licenses += fake_job(fake, comp->id)->ask.licenses;
	}
	if (outcome == STARTED && licenses &&
	    licenses > fake_free_licenses(fake))
		outcome = NO_ROOM;
	if (outcome == STARTED)
		outcome = _carry_out(fake, &plan);
	for (size_t i = 0; i < plan.count; i++)
		free(plan.node_allocs[i]);
	return outcome;
}

/* RET whether the pass is over: an array has used up its step, or no room */
static bool _take_turn(fake_t *fake, const turn_t *turn, bool *again)
{
	outcome_t outcome = STARTED;

	while (outcome == STARTED && !turn->job->node_allocs) {
		outcome = _try_task(fake, turn);
		if (outcome != STARTED || turn->job->node_allocs)
			break;
		if ((*again = cop_order_task_started(
			     &fake_record(fake, turn->job)
				      ->parts[turn->job_part])))
			return true;
	}
	return outcome == NO_ROOM && fake->strict;
}

/* RET whether the line has to be formed anew */
static bool _serve_line(fake_t *fake)
{
	turn_t *line =
		cop_calloc(fake->live.count, FAKE_PARTITIONS * sizeof(*line));
	size_t count = 0;
	bool again = false;

	cop_order_rank_pending(fake->ledger);
	COP_EACH (const cop_job_t, record, &fake->ledger->waiting) {
		fake_job_t *job = fake_job(fake, record->id);

		if (!record->ready || record->requeue_wait || job->leader)
			continue;
		for (size_t i = 0; i < record->part_count; i++)
			line[count++] = (turn_t){ job, i,
						  cop_order_sort_key(
							  fake->ledger,
							  &record->parts[i]) };
	}
	qsort(line, count, sizeof(*line), _compare_turns);
	for (size_t i = 0; i < count && !_take_turn(fake, &line[i], &again);
	     i++)
		;
	free(line);
	return again;
}

static void _end_if_due(fake_t *fake, fake_job_t *job)
{
	if (!job->node_allocs ||
	    fake->now < fake_end_time(job) +
				(job->killed_at ? job->ask.lingers : 0))
		return;
	if (job->killed_at && !job->ask.no_requeue &&
	    !fake_record(fake, job)->parts->assoc->queue->conf->cancel)
		fake_requeue(fake, job);
	else
		fake_end(fake, job);
}

static void _end_jobs(fake_t *fake)
{
	size_t kept = 0;

	COP_EACH (fake_job_t, job, &fake->live)
		_end_if_due(fake, job);
	for (size_t i = 0; i < fake->live.count; i++)
		if (!((fake_job_t *) fake->live.items[i])->done)
			fake->live.items[kept++] = fake->live.items[i];
	cop_vec_truncate(&fake->live, kept);
}

static bool _lets_in(const cop_job_t *job, const cop_queue_t *queue)
{
	const char *user = job->parts->home->names[COP_USER];

	return !cop_names_has(&queue->conf->deny[COP_USER], user);
}

static bool _overdue(void *arg)
{
	return ((fake_t *) arg)->hurried;
}

extern void fake_init_site(fake_t *fake)
{
	fake->site = (cop_reclaim_ops_t){ _describe,	_confirm, _exempt,
					  _cleaning,	_evict,	  _lasts,
					  _out_of_time, fake,	  true,
					  _overdue };
}

extern void fake_review(fake_t *fake)
{
	COP_EACH (const fake_job_t, job, &fake->live)
		if (!job->done)
			fake_refresh(fake, job);
	cop_ledger_set_time(fake->ledger, fake->now);
	cop_pools_measure(fake->ledger);
	cop_order_refresh(fake->ledger, _lets_in);
	cop_rivals_measure(fake->ledger);
	cop_order_rank_pending(fake->ledger);
}

extern void fake_reclaim(fake_t *fake)
{
	cop_reclaim(fake->ledger, &fake->site);
	_warn_victims(fake);
}

extern void fake_pass(fake_t *fake)
{
	while (!fake->frozen && _serve_line(fake))
		;
}

extern void fake_tick(fake_t *fake, int seconds)
{
	while (seconds--) {
		fake->now++;
		_end_jobs(fake);
		fake_review(fake);
		fake_reclaim(fake);
		fake_pass(fake);
	}
}

extern void fake_skip(fake_t *fake, time_t seconds)
{
	fake->now += seconds;
	cop_ledger_set_time(fake->ledger, fake->now);
}

extern fake_job_t *fake_put(fake_t *fake, const fake_ask_t *ask, uint32_t first)
{
	fake_job_t *job = fake_submit(fake, ask);
	fake_node_alloc_t *node_allocs =
		cop_calloc(job->ask.nodes, sizeof(*node_allocs));

	for (int i = 0; i < job->ask.nodes; i++)
		node_allocs[i] = (fake_node_alloc_t){
			first + i, { job->ask.cpus, ask->mem, ask->gpus }
		};
	return fake_start(fake, job, fake_record(fake, job)->parts,
			  node_allocs);
}

extern const char *fake_reason(fake_t *fake, const fake_job_t *job)
{
	cop_verdict_t verdict;
	const char *word = NULL;

	if (!cop_limits_check_job(fake->ledger, fake_record(fake, job),
				  &verdict))
		word = cop_verdict_word(&verdict);
	return word ? word : "";
}

/* SplitMix64 */
extern uint32_t fake_draw(uint64_t *state, uint32_t bound)
{
	uint64_t bits = *state += 0x9e3779b97f4a7c15;

	bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
	bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
	return ((bits ^ (bits >> 31)) >> 32) % bound;
}
