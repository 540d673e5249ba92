/* cost.c - the work that a victim loses, and its price in a search */
#include "src/common/ledger/suspension.h"
#include "src/common/order/standing.h"
#include "src/common/reclaim/search.h"
#include "src/common/util/memory.h"

/* What an idle job's loss counts for, if it can be requeued and if not */
#define IDLE_WEIGHT 1e-10
#define CANCELLED_IDLE_WEIGHT 1e-6

static bool _is_requeued(const cop_job_t *job)
{
	COP_EACH_HET_COMP (comp, job)
		if (comp->can_requeue &&
		    !comp->parts->assoc->queue->conf->cancel)
			return true;
	return false;
}

/*
 * A job that has only just started is still worth something. An idle job is
 * worth next to nothing beside any other.
 */
static double _loss(const cop_preemption_t *preemption, double size)
{
	double loss = preemption->loss + size / 256 + 1e-9;

	if (preemption->victim->standing != COP_STANDING_IDLE)
		return loss;
	return loss *
	       (preemption->suspends || _is_requeued(preemption->victim) ?
			IDLE_WEIGHT :
			CANCELLED_IDLE_WEIGHT);
}

/* Makes the cheapest guaranteed candidate dearer than all the others together.
 */
static void _put_guaranteed_last(const cop_fit_model_t *model)
{
	double others = 0, least = INFINITY;

	EACH_CANDIDATE (each, model) {
		if (!each->open)
			continue;
		if (cop_standing_of_whole(each->job) == COP_STANDING_GUARANTEED)
			least = fmin(least, each->cost);
		else
			others += each->cost;
	}
	EACH_CANDIDATE (each, model)
		if (each->open && 2 * others > least &&
		    cop_standing_of_whole(each->job) == COP_STANDING_GUARANTEED)
			each->cost *= 2 * others / least;
}

extern double cop_dominant_share(const cop_queue_assoc_t *assoc,
				 const cop_tres_t *tres, int *resource)
{
	const cop_pool_t *pool = assoc->share->pool;
	const cop_tres_t *whole = &pool->total;
	double share = 0;

	/* Where all the nodes are owned, the pool itself is empty. */
	if (!(whole->has & COP_BIT(COP_CPU)))
		whole = &assoc->partition->usable;
	*resource = COP_CPU;
	COP_EACH_BIT (r, tres->has & whole->has &
				 (pool->resources | COP_BIT(COP_CPU))) {
		if (tres->of[r] / whole->of[r] > share) {
			share = tres->of[r] / whole->of[r];
			*resource = r;
		}
	}
	return share;
}

static double _size(const cop_job_t *job, int *resource)
{
	const cop_alloc_t *held =
		job->suspension ? job->suspension->alloc : job->alloc;

	return cop_dominant_share(job->parts->assoc, held->total, resource);
}

extern bool cop_rights_can_requeue(const cop_job_t *job)
{
	return job->standing == COP_STANDING_IDLE || _is_requeued(job);
}

extern double cop_preemption_measure(const cop_ledger_t *ledger,
				     cop_preemption_t *preemption)
{
	const cop_job_t *job = preemption->victim;
	double share = _size(job, &preemption->resource);
	time_t until = job->suspension ? job->suspension->since : ledger->now;
	int other;

	COP_EACH_HET_COMP (comp, job)
		if (comp != job)
			share += _size(comp, &other);
	preemption->ran = COP_MAX(until - job->since, 0) + job->earlier_run;
	preemption->lost = preemption->suspends ? 0 : preemption->ran;
	if (job->checkpoint)
		preemption->lost = COP_MIN(preemption->lost, job->checkpoint);
	preemption->loss = share * preemption->lost;
	return share;
}

extern double cop_rights_loss(const cop_ledger_t *ledger, cop_job_t *job)
{
	cop_preemption_t preemption;

	preemption.victim = job;
	preemption.suspends = false;
	return _loss(&preemption, cop_preemption_measure(ledger, &preemption));
}

/*
 * Each rank of cost outweighs all lower ranks together. Where no candidate is
 * over a soft limit, the first rank would only count victims, and would put one
 * old job before two new ones; so then it is left out.
 */
extern bool cop_rights_price(const cop_victim_search_t *search)
{
	double losses = 0, all = 0;
	bool any_soft = false;

	EACH_CANDIDATE (each, search->model) {
		cop_preemption_t preemption = { .victim = each->job,
						.suspends = each->suspends };

		if (!each->open)
			continue;
		each->size =
			cop_preemption_measure(search->ledger, &preemption);
		each->age = each->job->standing == COP_STANDING_IDLE ?
				    0 :
				    preemption.lost;
		each->cost = _loss(&preemption, each->size);
		losses += each->cost;
		any_soft |= each->job->standing != COP_STANDING_IDLE &&
			    cop_rights_over_soft(search, each->job);
	}
	EACH_CANDIDATE (each, search->model) {
		if (each->open && !each->suspends &&
		    !cop_rights_can_requeue(each->job))
			each->cost += 2 * losses;
		all += each->open ? each->cost : 0;
	}
	EACH_CANDIDATE (each, search->model)
		if (any_soft && each->open &&
		    each->job->standing != COP_STANDING_IDLE &&
		    !cop_rights_over_soft(search, each->job))
			each->cost += 2 * all;
	if (search->takes_guaranteed)
		_put_guaranteed_last(search->model);
	return any_soft;
}
