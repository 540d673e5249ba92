/*
 * rivals.c - the room that other queues keep taking under their guarantees
 *
 * A job that fits its queue's guarantee goes before every borrower. So while a
 * queue has such jobs waiting, a borrower that needs part of that queue's room
 * cannot start, however long nodes are kept idle for it.
 */
#include "src/common/order/rivals.h"

#include "src/common/share/share.h"
#include "src/common/util/memory.h"

/* What the other queues leave of one resource. A share has one for each. */
typedef struct {
	double left;
	const cop_queue_conf_t *rival; /* the queue that takes most, or NULL */
} leftover_t;

/* The siblings of one queue, and the queues outside their parent */
typedef struct {
	double sum;
	struct {
		const cop_queue_conf_t *conf;
		double amount;
	} first, second; /* the two queues that take most */
} rivals_t;

static void _note_size(cop_share_notes_t *notes, const cop_share_t *share,
		       const cop_tres_t *tres)
{
	cop_mask_t judged = cop_share_judged(share, tres);

	COP_EACH_BIT (r, judged)
		if (cop_above(tres->of[r], share->of[r].guaranteed))
			return;
	COP_EACH_BIT (r, judged)
		if (!(notes->wanted & COP_BIT(r)) ||
		    tres->of[r] < notes->smallest_job[r])
			notes->smallest_job[r] = tres->of[r];
	notes->wanted |= judged;
}

/* RET how much of its guarantee the queue takes again as its jobs end */
static double _retained(const cop_order_t *order, const cop_share_t *share,
			int r)
{
	const cop_share_notes_t *notes = cop_ptrmap_find(&order->shares, share);
	double whole_jobs;

	if (!notes || !(notes->wanted & COP_BIT(r)))
		return 0;
	whole_jobs = floor((share->of[r].guaranteed + COP_SLACK) /
			   notes->smallest_job[r]);
	return fmin(cop_usage_standing(&share->usage, r, &order->planned),
		    whole_jobs * notes->smallest_job[r]);
}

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

/* A change matters to the ranks only in a queue that has a job ranked. */
static void _record(cop_order_t *order, const cop_ptrmap_t *before,
		    const cop_share_t *share, int r, leftover_t leftover)
{
	const leftover_t *old = cop_ptrmap_find(before, share);
	leftover_t *row =
		cop_ptrmap_get(&order->leftovers, share,
			       order->ledger->resources * sizeof(*row));

	row[r] = leftover;
	if (cop_ptrmap_find(&order->shares, share) &&
	    fabs((old ? old[r].left : 0) - leftover.left) > COP_SLACK)
		cop_ledger_touch(order->ledger);
}

/* IN outside - what the queues outside parent take; above is what they leave */
static void _measure_below(cop_order_t *order, const cop_ptrmap_t *before,
			   const cop_share_t *parent, int r, leftover_t above,
			   double outside)
{
	const cop_vec_t *children = &parent->queue->children;
	rivals_t rivals = { .first = { above.rival, outside } };

	COP_EACH (const cop_queue_t, child, children)
		_add_rival(&rivals, child->conf,
			   _retained(order,
				     cop_queue_share(child, parent->pool), r));
	COP_EACH (const cop_queue_t, child, children) {
		const cop_share_t *share = cop_queue_share(child, parent->pool);
		double own = _retained(order, share, r);
		double others = rivals.sum - own;
		bool is_first = own > 0 && own == rivals.first.amount &&
				child->conf == rivals.first.conf;
		leftover_t leftover = { above.left - others,
					is_first ? rivals.second.conf :
						   rivals.first.conf };

		_record(order, before, share, r, leftover);
		if (child->children.count)
			_measure_below(order, before, share, r, leftover,
				       outside + others);
	}
}

/* A borrower may also run on the nodes that queues own. */
static double _borrowable(const cop_ledger_t *ledger, const cop_pool_t *pool,
			  int r)
{
	double total = pool->total.of[r];

	COP_EACH (const cop_queue_t, owner, &ledger->owners)
		if (cop_queue_share(owner, pool)->has_own_nodes)
			total += owner->own_total->of[r];
	return total;
}

/* RET what the job needs in that queue and pool, with its other components */
static double _need(const cop_job_t *job, const cop_job_part_t *job_part, int r)
{
	double need = job_part->charge->of[r];

	COP_EACH_HET_COMP (comp, job)
		if (comp != job && comp->part_count == 1 &&
		    comp->parts->assoc->share == job_part->assoc->share)
			need += comp->parts->charge->of[r];
	return need;
}

extern void cop_rivals_note(cop_order_t *order, const cop_job_part_t *job_part)
{
	/* A queue that has Nodes competes for no other queue's nodes. */
	if (job_part->assoc->queue->nodes_queue)
		return;
	for (const cop_share_t *up = job_part->assoc->share; up->parent;
	     up = up->parent)
		_note_size(cop_ptrmap_find(&order->shares, up), up,
			   job_part->charge);
}

extern void cop_rivals_measure(cop_order_t *order)
{
	const cop_ledger_t *ledger = order->ledger;
	cop_ptrmap_t before = order->leftovers;

	order->leftovers = (cop_ptrmap_t){ 0 };
	COP_EACH (const cop_pool_t, pool, &ledger->pools)
		COP_EACH_BIT (r, pool->resources)
			_measure_below(
				order, &before,
				cop_queue_share(ledger->root, pool), r,
				(leftover_t){ _borrowable(ledger, pool, r),
					      NULL },
				0);
	cop_ptrmap_free(&before);
}

extern const cop_queue_t *cop_rivals_find(const cop_order_t *order,
					  const cop_job_t *job,
					  const cop_job_part_t *job_part)
{
	const cop_share_t *share = job_part->assoc->share;
	const leftover_t *row = cop_ptrmap_find(&order->leftovers, share);

	if (!row || share->queue->nodes_queue)
		return NULL;
	COP_EACH_BIT (r, job_part->tres->has & share->pool->resources)
		if (row[r].rival &&
		    cop_above(_need(job, job_part, r), row[r].left))
			return order->ledger->declared
				.items[row[r].rival->index];
	return NULL;
}
