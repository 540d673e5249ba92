/* leaves.c - which auto-created leaves hold a guarantee */
#include <math.h>

#include "src/common/share/share.h"

/* Three leaves of 33.34% do not fit, and three of 33.333334% do. */
#define ROUNDING 1e-4

/* RET how many leaves the parent's guarantee is enough for */
static double _room(const cop_share_t *leaf)
{
	const cop_capacity_t *each =
		cop_share_capacity(leaf, COP_CAPACITY, NULL);
	const cop_tres_share_t *of = leaf->parent->of;
	double room = INFINITY;

	if (each->kind == COP_CAPACITY_PERCENT && each->value > 0)
		room = 1 / each->value;
	COP_EACH_BIT (r, each->amounts.named & leaf->pool->resources)
		if (each->amounts.values[r] > 0)
			room = fmin(room,
				    of[r].guaranteed / each->amounts.values[r]);
	return isinf(room) ? 0 : floor(room + ROUNDING);
}

static void _set_active(cop_share_t *leaf, bool active)
{
	if (leaf->active == active)
		return;
	leaf->active = active;
	leaf->parent->active_leaves += active ? 1 : -1;
	leaf->pool->stale = true;
}

static int _compare_ages(const void *a, const void *b)
{
	const cop_job_t *x = *(cop_job_t *const *) a;
	const cop_job_t *y = *(cop_job_t *const *) b;

	if (x->since != y->since)
		return x->since < y->since ? -1 : 1;
	return (x->id > y->id) - (x->id < y->id);
}

extern bool cop_leaf_has_room(const cop_share_t *leaf)
{
	return leaf->active || leaf->parent->active_leaves < _room(leaf);
}

extern void cop_leaf_welcome(cop_share_t *leaf)
{
	_set_active(leaf, cop_leaf_has_room(leaf));
}

extern void cop_leaves_welcome(const cop_job_t *job)
{
	for (size_t i = 0; i < job->part_count; i++) {
		cop_share_t *share = job->parts[i].assoc->share;

		if (share->queue->automatic && !job->parts[i].barred)
			cop_leaf_welcome(share);
	}
}

/* Adds to hopeful the leaves that have jobs and could have a guarantee. */
static void _review_parent(const cop_queue_t *parent, cop_ptrmap_t *hopeful)
{
	COP_EACH (const cop_queue_t, leaf, &parent->children)
		COP_EACH (cop_share_t, share, &leaf->shares)
			if (!share->jobs)
				_set_active(share, false);
	COP_EACH (const cop_queue_t, leaf, &parent->children)
		COP_EACH (const cop_share_t, share, &leaf->shares)
			if (share->jobs && !share->active &&
			    cop_leaf_has_room(share))
				cop_ptrmap_add(hopeful, share, 0);
}

static void _add_jobs_of(const cop_ptrmap_t *hopeful, const cop_vec_t *jobs,
			 cop_vec_t *found)
{
	COP_EACH (const cop_job_t, job, jobs)
		for (size_t i = 0; i < job->part_count; i++)
			if (cop_ptrmap_find(hopeful,
					    job->parts[i].assoc->share))
				cop_vec_add(found, job);
}

extern void cop_leaves_review(cop_ledger_t *ledger)
{
	cop_ptrmap_t hopeful = { 0 };
	cop_vec_t jobs = { 0 };

	COP_EACH (const cop_queue_t, queue, &ledger->declared)
		if (queue->conf->auto_create != COP_EVERYONE)
			_review_parent(queue, &hopeful);
	if (hopeful.count) {
		_add_jobs_of(&hopeful, &ledger->running, &jobs);
		_add_jobs_of(&hopeful, &ledger->waiting, &jobs);
	}
	cop_vec_sort(&jobs, _compare_ages);
	COP_EACH (const cop_job_t, job, &jobs)
		cop_leaves_welcome(job);
	cop_vec_free(&jobs, NULL);
	cop_ptrmap_free(&hopeful);
}
