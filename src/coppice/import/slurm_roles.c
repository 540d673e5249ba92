/*
 * slurm_roles.c - how each kind of job keeps its preemption
 *
 * The class idle and OwnPartition say more than Slurm does, so each is given
 * only where that changes nobody's preemptors. Queue priorities say the rest.
 */
#include "src/coppice/import/slurm.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#define UNRANKED INT_MAX
#define ON_PATH (INT_MAX - 1)

static const char *const access_keys[] = { "AllowAccounts", "AllowGroups",
					   "AllowQos" };

static cop_slurm_set_t *_of_role(cop_slurm_t *slurm, cop_slurm_role_t role)
{
	cop_slurm_set_t *set = cop_slurm_new_set(slurm, slurm->kinds.count);

	COP_EACH (const cop_slurm_kind_t, kind, &slurm->kinds)
		if (kind->role == role)
			cop_nodes_add(set, kind->index);
	return set;
}

/* RET whether the kind meets any that is in neither a nor b; miss gets those */
static bool _meets_other(const cop_slurm_kind_t *kind, const cop_slurm_set_t *a,
			 const cop_slurm_set_t *b, cop_slurm_miss_t *miss)
{
	cop_slurm_set_t *rest = cop_nodes_copy(kind->meets);
	bool meets;

	cop_nodes_and_not(rest, a);
	cop_nodes_and_not(rest, b);
	if ((meets = !cop_slurm_is_empty(rest))) {
		cop_nodes_add(miss->kinds, kind->index);
		cop_nodes_or(miss->others, rest);
	}
	free(rest);
	return meets;
}

static cop_slurm_miss_t _new_miss(cop_slurm_t *slurm)
{
	return (cop_slurm_miss_t){ cop_slurm_new_set(slurm, slurm->kinds.count),
				   cop_slurm_new_set(slurm,
						     slurm->kinds.count) };
}

/*
 * An idle job preempts nobody, and gives way to every job that is not idle.
 * The QOS normal is that of a site's everyday jobs, whoever may preempt them.
 */
static void _find_idle(cop_slurm_t *slurm)
{
	cop_slurm_set_t *idle = cop_slurm_new_set(slurm, slurm->kinds.count);
	bool changed = true;

	COP_EACH (const cop_slurm_kind_t, kind, &slurm->kinds)
		if (!cop_slurm_is_empty(kind->preemptors) &&
		    cop_slurm_is_empty(kind->victims) &&
		    !(slurm->by_qos && kind == slurm->default_kind))
			cop_nodes_add(idle, kind->index);
	while (changed) {
		changed = false;
		COP_EACH_NODE (i, idle) {
			const cop_slurm_kind_t *kind = cop_slurm_kind(slurm, i);

			if (_meets_other(kind, kind->preemptors, idle,
					 &slurm->not_idle)) {
				cop_nodes_remove(idle, i);
				changed = true;
			}
		}
	}
	COP_EACH_NODE (i, idle)
		cop_slurm_kind(slurm, i)->role = COP_SLURM_IDLE;
}

/* RET whether the partition looks as if it were there for some users only */
static bool _is_private(const cop_slurm_t *slurm,
			const cop_slurm_partition_t *partition)
{
	const cop_slurm_partition_t *usual = slurm->default_partition;

	if (partition->covers_default)
		return false;
	for (size_t i = 0; i < COP_COUNT(access_keys); i++)
		if (cop_slurm_is_set(
			    cop_site_text(partition->line, access_keys[i])))
			return true;
	if (slurm->by_qos)
		return false;
	if (usual)
		return partition->tier > usual->tier;
	COP_EACH_NODE (i, partition->overlaps)
		if (slurm->partitions[i].node_count > partition->node_count)
			return true;
	return false;
}

/*
 * Coppice keeps the jobs of a partition with PreemptMode=OFF from other queues'
 * nodes, though that key means nothing to preempt/qos.
 */
static bool _would_lock_out(const cop_slurm_t *slurm, uint32_t partition)
{
	COP_EACH_NODE (i, slurm->partitions[partition].overlaps)
		if (slurm->by_qos &&
		    slurm->reader.site->partitions[i].no_preemption)
			return true;
	return false;
}

/* An owner's jobs are never preempted on its nodes. */
static bool _could_own(const cop_slurm_t *slurm, const cop_slurm_kind_t *kind)
{
	if (cop_slurm_is_empty(kind->victims) ||
	    !cop_slurm_is_empty(kind->preemptors) ||
	    kind == slurm->default_kind)
		return false;
	COP_EACH_NODE (i, kind->partitions)
		if (!_is_private(slurm, &slurm->partitions[i]) ||
		    _would_lock_out(slurm, i))
			return false;
	return true;
}

/* RET whether two kinds that meet are one owner's, as chem and chem-debug are
 */
static bool _are_partners(const cop_slurm_t *slurm, const cop_slurm_kind_t *a,
			  const cop_slurm_kind_t *b)
{
	if (slurm->by_qos)
		return cop_nodes_equal(a->partitions, b->partitions);
	return !strcmp(cop_site_text(a->line, "AllowAccounts"),
		       cop_site_text(b->line, "AllowAccounts")) &&
	       !strcmp(cop_site_text(a->line, "AllowGroups"),
		       cop_site_text(b->line, "AllowGroups"));
}

/* Moves the kind, and its partners by way of any others, from left to team. */
static void _gather_team(cop_slurm_t *slurm, const cop_slurm_kind_t *kind,
			 cop_slurm_set_t *left, cop_slurm_set_t *team)
{
	cop_nodes_remove(left, kind->index);
	cop_nodes_add(team, kind->index);
	COP_EACH_NODE (i, kind->meets)
		if (cop_nodes_has(left, i) &&
		    _are_partners(slurm, kind, cop_slurm_kind(slurm, i)))
			_gather_team(slurm, cop_slurm_kind(slurm, i), left,
				     team);
}

/*
 * Everyone else on an owner's nodes is a guest, who is preempted for the owner.
 * No guest preempts another there, unless that one is idle.
 */
static bool _has_only_guests(cop_slurm_t *slurm, const cop_slurm_set_t *team,
			     const cop_slurm_set_t *idle)
{
	cop_slurm_set_t *guests = cop_nodes_create(slurm->kinds.count);
	bool only = true;

	COP_EACH_NODE (i, team) {
		const cop_slurm_kind_t *kind = cop_slurm_kind(slurm, i);

		only &= !_meets_other(kind, kind->victims, team,
				      &slurm->not_owners);
		cop_nodes_or(guests, kind->victims);
	}
	cop_nodes_and_not(guests, idle);
	COP_EACH_NODE (i, guests)
		only = only &&
		       !cop_nodes_overlap(cop_slurm_kind(slurm, i)->victims,
					  guests);
	free(guests);
	return only;
}

static void _find_owners(cop_slurm_t *slurm)
{
	const cop_slurm_set_t *idle = _of_role(slurm, COP_SLURM_IDLE);
	cop_slurm_set_t *left = cop_slurm_new_set(slurm, slurm->kinds.count);

	COP_EACH (const cop_slurm_kind_t, kind, &slurm->kinds)
		if (_could_own(slurm, kind))
			cop_nodes_add(left, kind->index);
	COP_EACH_NODE (first, left) {
		cop_slurm_set_t *team =
			cop_slurm_new_set(slurm, slurm->kinds.count);

		_gather_team(slurm, cop_slurm_kind(slurm, first), left, team);
		if (!_has_only_guests(slurm, team, idle))
			continue;
		COP_EACH_NODE (i, team) {
			cop_slurm_kind(slurm, i)->role = COP_SLURM_OWNER;
			cop_slurm_kind(slurm, i)->first =
				cop_slurm_kind(slurm, first);
		}
	}
}

/* Everyday jobs that only owners preempt are guests, and can have shares. */
static void _keep_default_plain(cop_slurm_t *slurm)
{
	cop_slurm_kind_t *kind = slurm->default_kind;

	if (kind && kind->role == COP_SLURM_IDLE &&
	    cop_nodes_include(_of_role(slurm, COP_SLURM_OWNER), kind->meets))
		kind->role = COP_SLURM_PLAIN;
}

/* Adds to the tree of first all that is tied to the kind by preemption. */
static void _gather_tree(cop_slurm_t *slurm, cop_slurm_kind_t *kind,
			 cop_slurm_kind_t *first, const cop_slurm_set_t *plain)
{
	const cop_slurm_set_t *ties[] = { kind->victims, kind->preemptors };

	kind->role = COP_SLURM_RANKED;
	kind->first = first;
	kind->priority = UNRANKED;
	for (size_t t = 0; t < COP_COUNT(ties); t++)
		COP_EACH_NODE (i, ties[t])
			if (cop_nodes_has(plain, i) &&
			    !cop_slurm_kind(slurm, i)->first)
				_gather_tree(slurm, cop_slurm_kind(slurm, i),
					     first, plain);
}

/* RET whether any tree is needed */
static bool _find_trees(cop_slurm_t *slurm)
{
	const cop_slurm_set_t *plain = _of_role(slurm, COP_SLURM_PLAIN);
	bool any = false;

	COP_EACH_NODE (i, plain) {
		cop_slurm_kind_t *kind = cop_slurm_kind(slurm, i);

		if (kind->first ||
		    (!cop_nodes_overlap(kind->victims, plain) &&
		     !cop_nodes_overlap(kind->preemptors, plain)))
			continue;
		_gather_tree(slurm, kind, kind, plain);
		any = true;
	}
	return any;
}

/*
 * A QOS stands one below the lowest that preempts it. The top is 0, as for all
 * other queues, since Priority also orders the waiting jobs.
 */
static void _rank_qos(cop_slurm_t *slurm, cop_slurm_kind_t *kind)
{
	int priority = 0;

	if (kind->priority == ON_PATH && !slurm->import->errors.count)
		cop_import_bad(slurm->import,
			       cop_slurm_setting(slurm, kind->line, "Preempt"),
			       "this leads back to the QOS itself");
	if (kind->priority != UNRANKED)
		return;
	kind->priority = ON_PATH;
	COP_EACH_NODE (i, kind->preemptors) {
		cop_slurm_kind_t *above = cop_slurm_kind(slurm, i);

		if (above->role != COP_SLURM_RANKED)
			continue;
		_rank_qos(slurm, above);
		priority = COP_MIN(priority, above->priority - 1);
	}
	kind->priority = priority;
}

/* Priority comes before PriorityTier in the order, so all queues need it. */
static void _give_priorities(cop_slurm_t *slurm)
{
	COP_EACH (cop_slurm_kind_t, kind, &slurm->kinds) {
		if (slurm->by_qos)
			_rank_qos(slurm, kind);
		else if (kind->role != COP_SLURM_IDLE)
			kind->priority = slurm->partitions[kind->index].tier;
	}
}

/* A partition with PreemptMode=OFF of its own is exempt in Coppice too. */
static bool _is_exempt(const cop_slurm_t *slurm, const cop_slurm_kind_t *kind)
{
	return !slurm->by_qos &&
	       slurm->reader.site->partitions[kind->index].no_preemption &&
	       strcasecmp(cop_slurm_global(slurm, "PreemptMode"), "OFF") != 0;
}

static bool _outranks_any(const cop_slurm_t *slurm,
			  const cop_slurm_kind_t *kind)
{
	COP_EACH_NODE (i, kind->victims)
		if (cop_slurm_kind(slurm, i)->role == COP_SLURM_RANKED)
			return true;
	return false;
}

/* Shields a kind that nobody preempts today, and notes any new preemptor. */
static void _check_rank(cop_slurm_t *slurm, cop_slurm_kind_t *kind)
{
	cop_slurm_set_t *gained = cop_slurm_new_set(slurm, slurm->kinds.count);
	bool outranked = false;

	COP_EACH (const cop_slurm_kind_t, other, &slurm->kinds) {
		if (other->first != kind->first ||
		    other->priority <= kind->priority)
			continue;
		outranked = true;
		cop_nodes_add(gained, other->index);
	}
	if (cop_slurm_is_empty(kind->preemptors)) {
		kind->shielded = outranked && !_is_exempt(slurm, kind);
		return;
	}
	if (kind->mode != COP_SLURM_CANCEL && _outranks_any(slurm, kind))
		cop_import_rough(
			slurm->import,
			cop_slurm_setting(slurm, kind->line, NULL),
			"a job of it that has been requeued preempts only idle jobs");
	cop_nodes_and(gained, kind->meets);
	cop_nodes_and_not(gained, kind->preemptors);
	if (!cop_slurm_is_empty(gained))
		cop_import_rough(
			slurm->import,
			cop_slurm_setting(slurm, kind->line, NULL),
			"jobs of %s will preempt it too, as they have a higher Priority",
			cop_slurm_shorten(slurm,
					  cop_slurm_kind_names(slurm, gained)));
}

extern void cop_slurm_give_roles(cop_slurm_t *slurm)
{
	slurm->not_idle = _new_miss(slurm);
	slurm->not_owners = _new_miss(slurm);
	_find_idle(slurm);
	_find_owners(slurm);
	_keep_default_plain(slurm);
	if (!_find_trees(slurm))
		return;
	_give_priorities(slurm);
	COP_EACH (cop_slurm_kind_t, kind, &slurm->kinds)
		if (kind->role == COP_SLURM_RANKED)
			_check_rank(slurm, kind);
}
