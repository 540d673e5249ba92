/* between.c - Share windows and recent borrowing, as the answers tell of them
 */
#include "src/common/report/between.h"

#include "src/common/share/borrowing.h"
#include "src/common/share/share.h"
#include "src/common/util/memory.h"

/* Names the queue or ancestor whose past weighs most on the job. */
static void _write_factor(const cop_job_part_t *job_part, json_object *entry)
{
	const cop_share_t *leaf = job_part->assoc->share, *worst = leaf;
	double least = 1;
	json_object *to = cop_json_object(entry, "past_borrowing");

	for (const cop_share_t *up = leaf; up->parent; up = up->parent) {
		COP_EACH_BIT (r, cop_share_judged(up, job_part->charge)) {
			if (cop_share_weight_factor(up, r) > least)
				continue;
			least = cop_share_weight_factor(up, r);
			worst = up;
		}
	}
	cop_json_text(to, "queue", worst->queue->name);
	cop_json_number(to, "weight_factor", least);
}

extern cop_timed_share_t cop_timed_share(const cop_share_t *share)
{
	const cop_pool_t *pool = share->pool;
	cop_capacity_key_t first =
		share->queue->automatic ? COP_LEAF_CAPACITY : COP_CAPACITY;

	for (cop_capacity_key_t key = first; key <= first + 1; key++) {
		const cop_share_conf_t *line =
			cop_queue_conf_share(share->queue->conf, pool->name,
					     pool->open_windows, key);

		if (line && line->when)
			return (cop_timed_share_t){
				line, cop_ledger_clock(pool->ledger, line->when)
					      ->state.changes
			};
	}
	return (cop_timed_share_t){ 0 };
}

extern void cop_timed_share_write(cop_timed_share_t timed, json_object *entry)
{
	json_object *to;

	if (!timed.line)
		return;
	to = cop_json_object(entry, "share_window");
	cop_json_take(to, "when",
		      cop_format("%s%s", timed.line->when_outside ? "!" : "",
				 timed.line->when->name));
	if (timed.until != COP_UNLIMITED)
		cop_json_number(to, "until", timed.until);
	cop_json_line(to, timed.line->origin);
}

extern void cop_between_write(const cop_job_part_t *job_part, bool shares,
			      json_object *entry)
{
	const cop_share_t *share = job_part->assoc->share;
	const cop_policy_t *policy = share->pool->ledger->policy;
	const cop_tres_t *charge = job_part->charge;

	if (!cop_tres_equal(charge, job_part->tres))
		cop_json_amounts(entry, "charge", &policy->resources,
				 charge->has & share->pool->resources,
				 charge->of);
	if (!shares)
		return;
	cop_timed_share_write(cop_timed_share(share), entry);
	if (policy->usage_half_life)
		_write_factor(job_part, entry);
}
