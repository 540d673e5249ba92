/*
 * rivals.c - the room that other queues keep taking under their guarantees
 *
 * A job that fits its queue's guarantee goes before every borrower. So while a
 * queue has such jobs waiting, a borrower that needs part of that queue's room
 * cannot start, however long nodes are kept idle for it.
 */
#include "src/common/order/rivals.h"

#include "src/common/share/share.h"

static bool _fits_unused_guarantee(const cop_share_t *share,
				   const cop_size_t *size, cop_mask_t judged)
{
	COP_EACH_BIT (r, judged)
		if (cop_above(size->of[r], share->stakes[r].guaranteed))
			return false;
	return judged;
}

static void _note_size(const cop_ledger_t *ledger, cop_share_t *share,
		       const cop_size_t *size)
{
	cop_mask_t judged = cop_share_judged(share, size);

	if (!_fits_unused_guarantee(share, size, judged))
		return;
	if (share->wanted_survey != ledger->survey)
		share->wanted = 0;
	share->wanted_survey = ledger->survey;
	COP_EACH_BIT (r, judged)
		if (!(share->wanted & COP_BIT(r)) ||
		    size->of[r] < share->stakes[r].smallest_job)
			share->stakes[r].smallest_job = size->of[r];
	share->wanted |= judged;
}

/* RET how much of its guarantee the queue takes again as its jobs end */
static double _retained(const cop_ledger_t *ledger, const cop_share_t *share,
			int resource)
{
	const cop_stake_t *stake = &share->stakes[resource];
	const cop_meter_t *meter = &share->meter;
	double held, whole_jobs;

	if (share->wanted_survey != ledger->survey ||
	    !(share->wanted & COP_BIT(resource)))
		return 0;
	held = cop_meter_standing(meter, resource) +
	       meter->of[resource][COP_PLANNED];
	whole_jobs =
		floor((stake->guaranteed + COP_SLACK) / stake->smallest_job);
	return fmin(held, whole_jobs * stake->smallest_job);
}

/* The siblings of one queue, and the queues outside their parent */
typedef struct {
	double sum;
	struct {
		const cop_queue_conf_t *conf;
		double amount;
	} first, second; /* those that retain most */
} rivals_t;

static void _add_rival(rivals_t *rivals, const cop_queue_conf_t *conf,
		       double amount)
{
	if (amount > rivals->first.amount) {
		rivals->second = rivals->first;
		rivals->first.conf = conf;
		rivals->first.amount = amount;
	} else if (amount > rivals->second.amount) {
		rivals->second.conf = conf;
		rivals->second.amount = amount;
	}
	rivals->sum += amount;
}

/* Sets what is left for each queue below parent. */
static void _measure_below(cop_ledger_t *ledger, const cop_share_t *parent,
			   int resource, double outside)
{
	const cop_stake_t *above = &parent->stakes[resource];
	const cop_vec_t *children = &parent->queue->children;
	rivals_t rivals = { .first = { above->rival, outside } };

	COP_EACH (const cop_queue_t, child, children)
		_add_rival(&rivals, child->conf,
			   _retained(ledger,
				     cop_queue_share(child, parent->pool),
				     resource));
	COP_EACH (const cop_queue_t, child, children) {
		cop_share_t *share = cop_queue_share(child, parent->pool);
		cop_stake_t *stake = &share->stakes[resource];
		double own = _retained(ledger, share, resource);
		double others = rivals.sum - own;
		bool is_first = own > 0 && own == rivals.first.amount &&
				child->conf == rivals.first.conf;
		double left = above->left - others;

		/* A queue that has no job waiting has nothing to survey. */
		ledger->changed |= share->meter.survey == ledger->survey &&
				   fabs(stake->left - left) > COP_SLACK;
		stake->left = left;
		stake->rival =
			is_first ? rivals.second.conf : rivals.first.conf;
		if (child->children.count)
			_measure_below(ledger, share, resource,
				       outside + others);
	}
}

/* A borrower may also run on the nodes that queues own. */
static double _borrowable(const cop_ledger_t *ledger, const cop_pool_t *pool,
			  int resource)
{
	double total = pool->total.of[resource];

	COP_EACH (const cop_queue_t, owner, &ledger->owners)
		if (cop_queue_share(owner, pool)->has_own_nodes)
			total += owner->own_total->of[resource];
	return total;
}

/* RET what the job needs in the bid's pool, with its other components */
static double _need(const cop_job_t *job, const cop_bid_t *bid, int resource)
{
	double need = bid->size->of[resource];

	COP_EACH_PART (part, job)
		if (part != job && part->bid_count == 1 &&
		    part->bids->seat->share == bid->seat->share)
			need += part->bids->size->of[resource];
	return need;
}

extern void cop_rivals_note(const cop_ledger_t *ledger, const cop_bid_t *bid)
{
	/* A queue that has Nodes competes for no other queue's nodes. */
	if (bid->seat->queue->fence)
		return;
	for (cop_share_t *up = bid->seat->share; up->parent; up = up->parent)
		_note_size(ledger, up, bid->size);
}

extern void cop_rivals_measure(cop_ledger_t *ledger)
{
	COP_EACH (const cop_pool_t, pool, &ledger->pools) {
		cop_share_t *root = cop_queue_share(ledger->root, pool);

		COP_EACH_BIT (r, pool->resources) {
			root->stakes[r].left = _borrowable(ledger, pool, r);
			_measure_below(ledger, root, r, 0);
		}
	}
}

extern const cop_queue_t *cop_rivals_find(const cop_ledger_t *ledger,
					  const cop_job_t *job,
					  const cop_bid_t *bid)
{
	const cop_share_t *share = bid->seat->share;

	if (share->queue->fence)
		return NULL;
	COP_EACH_BIT (r, bid->size->has & share->pool->resources) {
		const cop_stake_t *stake = &share->stakes[r];

		if (stake->rival && cop_above(_need(job, bid, r), stake->left))
			return ledger->declared.items[stake->rival->index];
	}
	return NULL;
}
