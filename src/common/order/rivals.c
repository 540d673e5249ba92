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
				   const cop_tres_t *tres, cop_mask_t judged)
{
	COP_EACH_BIT (r, judged)
		if (cop_above(tres->of[r], share->of[r].guaranteed))
			return false;
	return judged;
}

static void _note_size(const cop_ledger_t *ledger, cop_share_t *share,
		       const cop_tres_t *tres)
{
	cop_mask_t judged = cop_share_judged(share, tres);

	if (!_fits_unused_guarantee(share, tres, judged))
		return;
	if (share->wanted_ranking != ledger->ranking)
		share->wanted = 0;
	share->wanted_ranking = ledger->ranking;
	COP_EACH_BIT (r, judged)
		if (!(share->wanted & COP_BIT(r)) ||
		    tres->of[r] < share->of[r].smallest_job)
			share->of[r].smallest_job = tres->of[r];
	share->wanted |= judged;
}

/* RET how much of its guarantee the queue takes again as its jobs end */
static double _retained(const cop_ledger_t *ledger, const cop_share_t *share,
			int resource)
{
	const cop_tres_share_t *tres_share = &share->of[resource];
	const cop_usage_t *usage = &share->usage;
	double held, whole_jobs;

	if (share->wanted_ranking != ledger->ranking ||
	    !(share->wanted & COP_BIT(resource)))
		return 0;
	held = cop_usage_standing(usage, resource) +
	       usage->of[resource][COP_PLANNED];
	whole_jobs = floor((tres_share->guaranteed + COP_SLACK) /
			   tres_share->smallest_job);
	return fmin(held, whole_jobs * tres_share->smallest_job);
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
	const cop_tres_share_t *above = &parent->of[resource];
	const cop_vec_t *children = &parent->queue->children;
	rivals_t rivals = { .first = { above->rival, outside } };

	COP_EACH (const cop_queue_t, child, children)
		_add_rival(&rivals, child->conf,
			   _retained(ledger,
				     cop_queue_share(child, parent->pool),
				     resource));
	COP_EACH (const cop_queue_t, child, children) {
		cop_share_t *share = cop_queue_share(child, parent->pool);
		cop_tres_share_t *tres_share = &share->of[resource];
		double own = _retained(ledger, share, resource);
		double others = rivals.sum - own;
		bool is_first = own > 0 && own == rivals.first.amount &&
				child->conf == rivals.first.conf;
		double left = above->left - others;

		/* A queue that has no job waiting has nothing to ranking. */
		ledger->changed |= share->usage.ranking == ledger->ranking &&
				   fabs(tres_share->left - left) > COP_SLACK;
		tres_share->left = left;
		tres_share->rival =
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

/* RET what the job needs in the job part's pool, with its other components */
static double _need(const cop_job_t *job, const cop_job_part_t *job_part,
		    int resource)
{
	double need = job_part->tres->of[resource];

	COP_EACH_HET_COMP (comp, job)
		if (comp != job && comp->part_count == 1 &&
		    comp->parts->assoc->share == job_part->assoc->share)
			need += comp->parts->tres->of[resource];
	return need;
}

extern void cop_rivals_note(const cop_ledger_t *ledger,
			    const cop_job_part_t *job_part)
{
	/* A queue that has Nodes competes for no other queue's nodes. */
	if (job_part->assoc->queue->nodes_queue)
		return;
	for (cop_share_t *up = job_part->assoc->share; up->parent;
	     up = up->parent)
		_note_size(ledger, up, job_part->tres);
}

extern void cop_rivals_measure(cop_ledger_t *ledger)
{
	COP_EACH (const cop_pool_t, pool, &ledger->pools) {
		cop_share_t *root = cop_queue_share(ledger->root, pool);

		COP_EACH_BIT (r, pool->resources) {
			root->of[r].left = _borrowable(ledger, pool, r);
			_measure_below(ledger, root, r, 0);
		}
	}
}

extern const cop_queue_t *cop_rivals_find(const cop_ledger_t *ledger,
					  const cop_job_t *job,
					  const cop_job_part_t *job_part)
{
	const cop_share_t *share = job_part->assoc->share;

	if (share->queue->nodes_queue)
		return NULL;
	COP_EACH_BIT (r, job_part->tres->has & share->pool->resources) {
		const cop_tres_share_t *tres_share = &share->of[r];

		if (tres_share->rival &&
		    cop_above(_need(job, job_part, r), tres_share->left))
			return ledger->declared.items[tres_share->rival->index];
	}
	return NULL;
}
