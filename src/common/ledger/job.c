/* job.c - the unfinished jobs */
#include "src/common/ledger/job.h"

#include <stdlib.h>
#include <string.h>

#include "src/common/ledger/claim.h"
#include "src/common/ledger/exclusive.h"
#include "src/common/ledger/node_share.h"
#include "src/common/ledger/suspension.h"
#include "src/common/util/memory.h"

#define LAST_PLACE 2 /* see _place_of_part() */

/* Stands in the waiting list for a job that left, to keep the order. */
static const cop_job_t gone;

static cop_job_t **_bucket(const cop_ledger_t *ledger, uint32_t id)
{
	return &ledger->buckets[id & (ledger->bucket_count - 1)];
}

static void _hash(cop_ledger_t *ledger, cop_job_t *job)
{
	job->next_in_bucket = *_bucket(ledger, job->id);
	*_bucket(ledger, job->id) = job;
}

static void _grow_index(cop_ledger_t *ledger)
{
	free(ledger->buckets);
	ledger->bucket_count = COP_MAX(64, 2 * ledger->bucket_count);
	ledger->buckets = cop_calloc(ledger->bucket_count, sizeof(void *));
	COP_EACH (cop_job_t, job, &ledger->running)
		_hash(ledger, job);
	COP_EACH (cop_job_t, job, &ledger->aside)
		_hash(ledger, job);
	COP_EACH (cop_job_t, job, &ledger->waiting)
		if (job->id)
			_hash(ledger, job);
}

static void _list(cop_ledger_t *ledger, cop_job_t *job)
{
	cop_vec_t *list = job->aside ? &ledger->aside : &ledger->waiting;

	if (job->state != COP_WAITING)
		list = &ledger->running;
	job->place = list->count;
	cop_vec_add(list, job);
}

static void _unlist(cop_ledger_t *ledger, cop_job_t *job)
{
	cop_vec_t *list = job->aside ? &ledger->aside : &ledger->running;
	cop_job_t *last;

	if (job->state == COP_WAITING && !job->aside) {
		ledger->waiting.items[job->place] = (void *) &gone;
		return;
	}
	last = list->items[list->count - 1];
	last->place = job->place;
	list->items[job->place] = last;
	cop_vec_truncate(list, list->count - 1);
	job->aside = false;
}

/* Counts a job once in each pool where it may run. */
static void _count_in_shares(const cop_job_t *job, int sign)
{
	for (size_t i = 0; i < job->part_count && !job->parts[i].barred; i++) {
		cop_share_t *share = job->parts[i].home->share;
		size_t first = 0;

		while (job->parts[first].home->share != share)
			first++;
		if (first == i)
			share->jobs += sign;
	}
}

static const cop_tres_t *_keep_charge(cop_ledger_t *ledger,
				      const cop_job_desc_t *desc,
				      const cop_part_desc_t *part_desc)
{
	cop_tres_t scratch;
	const cop_tres_t *charge =
		desc->alloc && desc->state == COP_RUNNING ?
			desc->alloc->charge :
			cop_least_charge(part_desc->partition, &part_desc->tres,
					 &scratch);

	return cop_tres_keep(&ledger->tres_table, charge);
}

/* The parts of the job's first queue come first, and barred ones last. */
static int _place_of_part(const cop_part_desc_t *part_desc)
{
	return part_desc->barred ? LAST_PLACE : part_desc->queue != NULL;
}

static void _add_job_parts(cop_ledger_t *ledger, cop_job_t *job,
			   const cop_job_desc_t *desc, int place)
{
	for (size_t i = 0; i < desc->part_count; i++) {
		const cop_part_desc_t *part_desc = &desc->part_descs[i];
		cop_queue_assoc_t *assoc;

		if (_place_of_part(part_desc) != place)
			continue;
		assoc = cop_queue_assoc_get(
			ledger, cop_part_desc_queue(part_desc, desc->queue),
			part_desc->partition, desc->names);
		assoc->users += 2;
		job->parts[job->part_count++] = (cop_job_part_t){
			.assoc = assoc,
			.home = assoc,
			.tres = cop_tres_keep(&ledger->tres_table,
					      &part_desc->tres),
			.charge = _keep_charge(ledger, desc, part_desc),
			.time_limit = part_desc->time_limit,
			.given_class = (int16_t) part_desc->job_class,
			.job_class = (int16_t) part_desc->job_class,
			.insists = part_desc->insists,
			.kept_idle = part_desc->kept_idle,
			.whole_nodes = part_desc->whole_nodes,
			.barred = part_desc->barred,
		};
	}
}

static void _enter_standing(cop_ledger_t *ledger, cop_job_t *job,
			    cop_standing_t standing)
{
	job->standing = job->alloc ? standing : COP_STANDING_NONE;
	if (job->alloc && job->parts->job_class == COP_CLASS_IDLE) {
		job->standing = COP_STANDING_IDLE;
		cop_alloc_make_spare(ledger, job->alloc);
	} else if (job->standing == COP_STANDING_IDLE) {
		job->standing = COP_STANDING_NONE;
	}
}

static void _fill(cop_ledger_t *ledger, cop_job_t *job,
		  const cop_job_desc_t *desc)
{
	job->state = desc->state;
	job->tasks = desc->tasks;
	job->alloc = desc->alloc;
	job->started = desc->started;
	job->reserved = desc->reserved;
	job->leaving = desc->leaving;
	job->suspending = desc->suspending;
	if (job->alloc)
		cop_alloc_set_pool(ledger, job->alloc,
				   desc->part_descs->partition->pool);
	job->parts = cop_calloc(desc->part_count, sizeof(*job->parts));
	for (int place = 0; place <= LAST_PLACE; place++)
		_add_job_parts(ledger, job, desc, place);
	_enter_standing(ledger, job, desc->standing);
	cop_suspension_begin(ledger, job, desc);
	_list(ledger, job);
	_count_in_shares(job, 1);
	cop_job_charge(ledger, job, 1);
}

static void _empty(cop_ledger_t *ledger, cop_job_t *job)
{
	cop_claims_forfeit(ledger, job);
	cop_job_charge(ledger, job, -1);
	_count_in_shares(job, -1);
	cop_suspension_end(ledger, job);
	_unlist(ledger, job);
	while (job->part_count) {
		cop_job_part_t *job_part = &job->parts[--job->part_count];

		job_part->assoc->users--;
		job_part->home->users--;
		cop_tres_drop(&ledger->tres_table, job_part->tres);
		cop_tres_drop(&ledger->tres_table, job_part->charge);
	}
	free(job->parts);
	free(job->over_limit);
	job->over_limit = NULL;
	cop_alloc_destroy(ledger, job->alloc);
}

static void _leave_ring(cop_job_t *job)
{
	cop_job_t *before = job;

	if (!job->next_comp)
		return;
	while (before->next_comp != job)
		before = before->next_comp;
	before->next_comp = job->next_comp == before ? NULL : job->next_comp;
}

static int _compare_waiting(const void *a, const void *b)
{
	const cop_job_t *x = *(cop_job_t *const *) a;
	const cop_job_t *y = *(cop_job_t *const *) b;

	if (x->priority != y->priority)
		return x->priority > y->priority ? -1 : 1;
	return (x->id > y->id) - (x->id < y->id);
}

/*
 * Merges the sorted strays into the first kept items. The array must be large
 * enough for both.
 */
static void _merge(void **items, size_t kept, const cop_vec_t *strays)
{
	for (size_t left = strays->count, to = kept + left; left; to--) {
		void **stray = &strays->items[left - 1];

		if (kept && _compare_waiting(&items[kept - 1], stray) > 0)
			items[to - 1] = items[--kept];
		else
			items[to - 1] = strays->items[--left];
		((cop_job_t *) items[to - 1])->place = to - 1;
	}
}

extern cop_job_t *cop_job_set(cop_ledger_t *ledger, const cop_job_desc_t *desc)
{
	cop_job_t *job = cop_job_find(ledger, desc->id);

	if (job) {
		_empty(ledger, job);
	} else {
		if (ledger->job_count++ >= ledger->bucket_count)
			_grow_index(ledger);
		job = cop_calloc(1, sizeof(*job));
		job->id = desc->id;
		_hash(ledger, job);
	}
	if (desc->state != COP_WAITING) {
		free(job->claimant);
		job->claimant = NULL;
	}
	_fill(ledger, job, desc);
	return job;
}

extern void cop_job_remove(cop_ledger_t *ledger, cop_job_t *job)
{
	cop_job_t **link = _bucket(ledger, job->id);

	while (*link != job)
		link = &(*link)->next_in_bucket;
	*link = job->next_in_bucket;
	ledger->job_count--;
	_leave_ring(job);
	_empty(ledger, job);
	free(job->claimant);
	free(job);
}

extern void cop_job_set_tasks(cop_ledger_t *ledger, cop_job_t *job,
			      uint32_t tasks)
{
	if (job->tasks == tasks)
		return;
	cop_job_charge_queued(job, -1);
	job->tasks = tasks;
	cop_job_charge_queued(job, 1);
	cop_job_touch(ledger, job);
}

extern void cop_job_set_end(cop_ledger_t *ledger, cop_job_t *job, time_t end)
{
	if (job->end == end)
		return;
	job->end = end;
	for (uint32_t i = 0; job->alloc && i < job->alloc->count; i++) {
		const cop_node_alloc_t *on = &job->alloc->node_allocs[i];
		cop_node_t *node = &ledger->cluster.nodes[on->node];

		cop_node_remove_job(node, job);
		cop_node_add_job(node, (cop_node_job_t){ job, on->tres, end });
	}
}

extern void cop_job_set_leaving(cop_ledger_t *ledger, cop_job_t *job,
				bool leaving)
{
	if (job->leaving == leaving)
		return;
	if (job->alloc) {
		cop_job_charge_leaving(job, leaving ? 1 : -1, NULL);
		cop_closed_charge(job->alloc, -1, NULL);
	}
	job->leaving = leaving;
	if (job->alloc)
		cop_closed_charge(job->alloc, 1, NULL);
	cop_ledger_touch(ledger);
}

extern void cop_job_set_standing(cop_ledger_t *ledger, cop_job_t *job,
				 cop_standing_t standing)
{
	int sign = (standing == COP_STANDING_GUARANTEED) -
		   (job->standing == COP_STANDING_GUARANTEED);

	ledger->standing_version += job->standing != standing;
	if (!sign || job->reserved) {
		job->standing = standing;
		return;
	}
	cop_closed_charge(job->alloc, -1, NULL);
	job->standing = standing;
	cop_alloc_charge_assured(job->alloc, job->parts->assoc, COP_USED, sign,
				 NULL);
	cop_closed_charge(job->alloc, 1, NULL);
}

extern const char *cop_standing_word(cop_standing_t standing)
{
	static const char *const words[] = { NULL, "idle", "borrowed",
					     "guaranteed" };

	return words[standing];
}

extern void cop_job_set_aside(cop_ledger_t *ledger, cop_job_t *job, bool aside)
{
	if (job->aside == aside)
		return;
	cop_job_touch(ledger, job);
	_unlist(ledger, job);
	job->aside = aside;
	_list(ledger, job);
	cop_job_touch(ledger, job);
}

extern void cop_job_join(cop_job_t *leader, cop_job_t *comp)
{
	if (comp == leader || comp->next_comp)
		return;
	comp->next_comp = leader->next_comp ? leader->next_comp : leader;
	leader->next_comp = comp;
}

extern void cop_job_set_assoc(cop_ledger_t *ledger, cop_job_t *job,
			      cop_job_part_t *job_part,
			      cop_queue_assoc_t *assoc)
{
	if (job_part->assoc == assoc)
		return;
	job_part->assoc->users--;
	assoc->users++;
	job_part->assoc = assoc;
	free(job->over_limit);
	job->over_limit = NULL;
	cop_ledger_touch(ledger);
}

/* No component of a heterogeneous job ends before the grace of all is over. */
extern int64_t cop_job_grace(const cop_job_t *job)
{
	int64_t grace = 0;

	/* Stopped processes have no use for one. */
	if (job->suspending || job->suspension)
		return 0;
	COP_EACH_HET_COMP (comp, job) {
		const cop_queue_conf_t *conf = comp->parts->assoc->queue->conf;
		int64_t asked =
			COP_MIN(comp->signal_lead, conf->max_grace_time);

		grace = COP_MAX(grace, COP_MAX(asked, conf->grace_time));
	}
	return grace;
}

extern cop_job_part_t *cop_job_find_part(const cop_job_t *job,
					 const char *partition)
{
	for (size_t i = 0; i < job->part_count; i++)
		if (!strcmp(job->parts[i].assoc->partition->name, partition))
			return &job->parts[i];
	return NULL;
}

extern bool cop_jobs_follow(const cop_ledger_t *ledger, size_t place)
{
	void *const *items = ledger->waiting.items;

	for (size_t i = COP_MAX(place, 1); i < ledger->waiting.count; i++)
		if (_compare_waiting(&items[i - 1], &items[i]) > 0)
			return false;
	return true;
}

/* Most of the list is in order from last time, so only the rest is sorted. */
extern void cop_jobs_line_up(cop_ledger_t *ledger)
{
	void **items = ledger->waiting.items;
	cop_vec_t strays = { 0 };
	size_t kept = 0;

	for (size_t i = 0; i < ledger->waiting.count; i++) {
		cop_job_t *job = items[i];

		if (job == &gone)
			continue;
		if (kept && _compare_waiting(&items[kept - 1], &job) > 0) {
			cop_vec_add(&strays, job);
			continue;
		}
		job->place = kept;
		items[kept++] = job;
	}
	cop_vec_sort(&strays, _compare_waiting);
	_merge(items, kept, &strays);
	cop_vec_truncate(&ledger->waiting, kept + strays.count);
	cop_vec_free(&strays, NULL);
}

extern void cop_jobs_free(cop_ledger_t *ledger)
{
	for (size_t i = 0; i < ledger->bucket_count; i++)
		while (ledger->buckets[i])
			cop_job_remove(ledger, ledger->buckets[i]);
	free(ledger->buckets);
	ledger->bucket_count = 0;
	cop_vec_free(&ledger->waiting, NULL);
	cop_vec_free(&ledger->aside, NULL);
	cop_vec_free(&ledger->running, NULL);
}
