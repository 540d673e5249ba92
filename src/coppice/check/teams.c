/* teams.c - warnings for Class lines and keys of a team that do nothing */
#include <limits.h>
#include <stdlib.h>

#include "src/coppice/check/warnings.h"

/* What the queues that take jobs have, in one subtree */
typedef struct {
	const cop_queue_conf_t *protected; /* the first such */
	bool preemptible, guaranteed;
	int lowest, highest; /* priorities, as far as PreemptWithin binds */
} subtree_t;

static bool _is_within(const cop_queue_conf_t *queue,
		       const cop_queue_conf_t *top)
{
	while (queue->depth > top->depth)
		queue = queue->parent;
	return queue == top;
}

static bool _gives_some(const cop_capacity_t *capacity)
{
	return capacity->value > 0 || capacity->kind == COP_CAPACITY_AMOUNTS;
}

static bool _has_guarantee(const cop_queue_conf_t *leaf)
{
	int key = leaf->auto_create == COP_EVERYONE ? COP_CAPACITY :
						      COP_LEAF_CAPACITY;

	COP_EACH (const cop_share_conf_t, share, &leaf->shares)
		if (_gives_some(&share->capacities[key]))
			return true;
	for (const cop_queue_conf_t *up = leaf; up; up = up->parent)
		if (up->own_nodes || up->own_partitions.count)
			return true;
	return _gives_some(&leaf->capacities[key]);
}

/* Fills in subtrees, which goes by the queues' index, from that queue down. */
static void _survey(const cop_queue_conf_t *queue, subtree_t *subtrees)
{
	subtree_t *all = &subtrees[queue->index];

	*all = (subtree_t){ .lowest = INT_MAX, .highest = INT_MIN };
	if (!queue->children.count && !queue->route.count)
		*all = (subtree_t){
			.protected = queue->disable_preemption ? queue : NULL,
			.preemptible = !queue->disable_preemption,
			.guaranteed = _has_guarantee(queue),
			.lowest = queue->priority,
			.highest = queue->priority,
		};
	COP_EACH (const cop_queue_conf_t, child, &queue->children) {
		const subtree_t *below = &subtrees[child->index];

		_survey(child, subtrees);
		if (!all->protected)
			all->protected = below->protected;
		all->preemptible |= below->preemptible;
		all->guaranteed |= below->guaranteed;
		if (!child->preempt_within)
			continue;
		all->lowest = COP_MIN(all->lowest, below->lowest);
		all->highest = COP_MAX(all->highest, below->highest);
	}
}

/* RET an earlier line that takes all the line's jobs in that queue, or NULL */
static const cop_class_conf_t *_find_cover(const cop_policy_t *policy,
					   const cop_class_conf_t *line,
					   const cop_queue_conf_t *queue)
{
	COP_EACH (const cop_class_conf_t, earlier, &policy->classes) {
		if (earlier == line)
			break;
		if (_is_within(queue, earlier->match.queue) &&
		    cop_match_covers(&earlier->match, &line->match))
			return earlier;
	}
	return NULL;
}

/* An Allow key of another kind might let the user in. */
static bool _bars(const cop_queue_conf_t *queue, const char *user)
{
	for (; queue; queue = queue->parent) {
		const cop_names_t *allow = queue->allow;

		if (cop_names_has(&queue->deny[COP_USER], user) ||
		    (cop_names_given(&allow[COP_USER]) &&
		     !cop_names_given(&allow[COP_GROUP]) &&
		     !cop_names_given(&allow[COP_ACCOUNT]) &&
		     !cop_names_has(&allow[COP_USER], user)))
			return true;
	}
	return false;
}

static bool _bars_all_users(const cop_match_t *match)
{
	const cop_names_t *users = &match->keys[COP_USER];

	COP_EACH (const char, user, &users->names)
		if (!_bars(match->queue, user))
			return false;
	return users->names.count && !users->any;
}

static void _check_class(const cop_policy_t *policy,
			 const cop_class_conf_t *line, const subtree_t *scope,
			 cop_vec_t *warnings)
{
	const cop_match_t *match = &line->match;
	const cop_class_conf_t *cover = _find_cover(policy, line, match->queue);

	if (cover)
		cop_warn(
			warnings, match->origin,
			"this Class line never applies: the one on line %d takes its jobs first",
			cover->match.origin.line);
	else if (_bars_all_users(match))
		cop_warn(
			warnings, match->origin,
			"this Class line never applies: queue %s lets none of its users in",
			match->queue->name);
	else if (line->job_class == COP_CLASS_IDLE && scope->protected &&
		 !_find_cover(policy, line, scope->protected))
		cop_warn(
			warnings, match->origin,
			"queue %s is protected, so a job that this line makes idle is normal there",
			scope->protected->name);
	else if (line->job_class == COP_CLASS_GUARANTEED && !scope->guaranteed)
		cop_warn(
			warnings, match->origin,
			"a job that this line makes guaranteed is normal: no queue that it covers has a guarantee");
}

static void _check_user_share(const cop_queue_conf_t *queue,
			      const subtree_t *subtree, cop_vec_t *warnings)
{
	if (queue->auto_create == COP_USER)
		cop_warn(
			warnings, queue->origin,
			"UserShare does nothing in queue %s: each of its leaves has one user",
			queue->name);
	else if (queue->user_share == COP_USER_SHARE_RECLAIM &&
		 !subtree->preemptible)
		cop_warn(
			warnings, queue->origin,
			"queue %s is protected, so UserShare=RECLAIM does no more than ORDER",
			queue->name);
}

static void _check_preempt_within(const cop_queue_conf_t *queue,
				  const subtree_t *subtree, cop_vec_t *warnings)
{
	if (subtree->lowest >= subtree->highest)
		cop_warn(
			warnings, queue->origin,
			"PreemptWithin does nothing in queue %s: it needs queues below it that differ in Priority",
			queue->name);
	else if (!subtree->preemptible)
		cop_warn(
			warnings, queue->origin,
			"PreemptWithin does nothing in queue %s: it is protected",
			queue->name);
}

/* A key is judged where it is set, and not where it is inherited. */
static void _check_queue(const cop_queue_conf_t *queue,
			 const subtree_t *subtree, cop_vec_t *warnings)
{
	static const cop_queue_conf_t defaults = { .max_preemptions =
							   COP_UNLIMITED };
	const cop_queue_conf_t *above =
		queue->parent ? queue->parent : &defaults;

	if (queue->user_share && queue->user_share != above->user_share)
		_check_user_share(queue, subtree, warnings);
	if (queue->preempt_within && !above->preempt_within)
		_check_preempt_within(queue, subtree, warnings);
	if (queue->max_preemptions != COP_UNLIMITED &&
	    queue->max_preemptions != above->max_preemptions &&
	    !subtree->guaranteed)
		cop_warn(
			warnings, queue->origin,
			"MaxPreemptions does nothing in queue %s: a job needs a guarantee to fit",
			queue->name);
}

extern void cop_warn_about_teams(const cop_policy_t *policy,
				 cop_vec_t *warnings)
{
	subtree_t *subtrees =
		cop_calloc(policy->queues.count, sizeof(*subtrees));

	_survey(policy->queues.items[0], subtrees);
	COP_EACH (const cop_class_conf_t, line, &policy->classes)
		_check_class(policy, line, &subtrees[line->match.queue->index],
			     warnings);
	COP_EACH (const cop_queue_conf_t, queue, &policy->queues)
		_check_queue(queue, &subtrees[queue->index], warnings);
	free(subtrees);
}
