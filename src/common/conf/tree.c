/* tree.c - join the queues into a tree, and hand settings down it */
#include "src/common/conf/queue.h"

#define HOLDS_NO_JOBS "it has child queues, and jobs sit in leaves"

static const cop_capacity_t whole = { .kind = COP_CAPACITY_PERCENT,
				      .value = 1 };

static cop_queue_draft_t *_add_implicit(cop_reader_t *reader, const char *name)
{
	cop_queue_draft_t *queue =
		cop_reader_keep(reader, cop_calloc(1, sizeof(*queue)));

	queue->conf.name = cop_reader_keep(reader, cop_strdup(name));
	queue->conf.capacities[COP_CAPACITY] = whole;
	queue->conf.auto_create = COP_EVERYONE;
	queue->conf.max_time = COP_UNLIMITED;
	queue->declared = true;
	cop_map_set_name(&reader->queues, name, queue);
	return queue;
}

extern void cop_queues_add_implicit(cop_reader_t *reader)
{
	cop_queue_draft_t *only;

	reader->root = _add_implicit(reader, "root");
	reader->root->conf.capacities[COP_MAX_CAPACITY] = whole;
	reader->root->conf.backfill_depth = COP_UNLIMITED;
	reader->root->conf.borrow_max_time = COP_UNLIMITED;
	cop_global_set_graces(reader, &reader->root->conf);
	if (reader->drafts[COP_LINE_QUEUE].count)
		return;
	only = _add_implicit(reader, "default");
	only->conf.depth = 1;
	cop_vec_add(&reader->drafts[COP_LINE_QUEUE], only);
	reader->policy->default_queue = &only->conf;
}

/* RET the key by which the queue can have no declared children, or NULL */
static const char *_childless_by(const cop_queue_draft_t *queue)
{
	if (cop_draft_has(&queue->draft, COP_BIT(COP_Q_ROUTE)))
		return "Route";
	if (cop_draft_has(&queue->draft, COP_BIT(COP_Q_AUTO_CREATE)))
		return "AutoCreate";
	return NULL;
}

static void _link_parent(cop_reader_t *reader, cop_queue_draft_t *queue)
{
	cop_queue_draft_t *parent =
		queue->parent ? cop_queue_found(queue->parent) : reader->root;

	if (!queue->declared || !parent)
		return;
	if (_childless_by(parent) && !parent->conf.children.count)
		cop_reader_error(
			reader,
			cop_origin_later(queue->conf.origin,
					 parent->conf.origin),
			"queue %s cannot be declared under %s, which has %s",
			queue->conf.name, parent->conf.name,
			_childless_by(parent));
	queue->conf.parent = &parent->conf;
	cop_vec_add(&parent->conf.children, &queue->conf);
}

/* Whatever Route or AutoCreate says, even wrongly, is reported elsewhere. */
static bool _is_plain_parent(const cop_queue_draft_t *queue)
{
	return queue->conf.children.count &&
	       cop_draft_lacks(&queue->draft,
			       COP_BIT(COP_Q_ROUTE) |
				       COP_BIT(COP_Q_AUTO_CREATE));
}

/* RET the first line by which origin and a parent are both there */
static cop_origin_t _with_first_child(const cop_queue_draft_t *queue,
				      cop_origin_t origin)
{
	const cop_queue_conf_t *child = queue->conf.children.items[0];

	if (!queue->conf.depth)
		return origin;
	origin = cop_origin_later(origin, queue->conf.origin);
	return cop_origin_later(origin, child->origin);
}

extern cop_queue_draft_t *cop_queues_entrance(cop_reader_t *reader,
					      const cop_ref_t *ref)
{
	cop_queue_draft_t *queue = cop_queue_found(ref);

	if (!queue || !_is_plain_parent(queue))
		return queue;
	cop_reader_error(reader, _with_first_child(queue, ref->origin),
			 "%s cannot name queue %.255s: " HOLDS_NO_JOBS,
			 ref->key, ref->name);
	return NULL;
}

extern cop_queue_draft_t *cop_queues_holder(cop_reader_t *reader,
					    const cop_ref_t *ref)
{
	cop_queue_draft_t *queue = cop_queue_found(ref);

	if (!queue || !cop_draft_has(&queue->draft, COP_BIT(COP_Q_ROUTE)))
		return queue;
	cop_reader_error(
		reader, cop_origin_later(ref->origin, queue->conf.origin),
		"%s cannot name queue %.255s: a route queue holds no jobs",
		ref->key, ref->name);
	return NULL;
}

static void _link_peer(cop_reader_t *reader, cop_queue_draft_t *queue)
{
	const cop_ref_t *ref = queue->pull_from;
	cop_queue_draft_t *peer = cop_queues_entrance(reader, ref);

	if (!peer || !cop_queues_holder(reader, ref))
		return;
	if (peer == queue)
		cop_reader_error(reader, ref->origin,
				 "a queue cannot pull from itself");
	else if (_childless_by(queue) || _childless_by(peer))
		cop_reader_error(
			reader,
			_childless_by(queue) ?
				ref->origin :
				cop_origin_later(ref->origin,
						 peer->conf.origin),
			"PullFrom joins two declared leaves; neither can have AutoCreate");
	queue->conf.pull_from = &peer->conf;
}

static void _link_others(cop_reader_t *reader, cop_queue_draft_t *queue)
{
	cop_mask_t for_leaves = COP_KEY_RANGE(COP_Q_MATCH, COP_MATCH_KEYS) |
				COP_BIT(COP_Q_PULL_FROM);

	queue->conf.when = cop_schedule_window(queue->when);
	if (_is_plain_parent(queue))
		cop_queue_refuse_keys(
			reader, queue, for_leaves,
			_with_first_child(queue, queue->conf.origin),
			HOLDS_NO_JOBS);
	else if (cop_draft_has(&queue->draft, COP_BIT(COP_Q_PULL_FROM)))
		_link_peer(reader, queue);
}

static void _inherit(cop_queue_conf_t *queue, const cop_queue_conf_t *parent)
{
	cop_mask_t given = cop_queue_draft_of(queue)->draft.given;

#define INHERIT(key, member)                                                   \
	(queue->member = ((given & COP_BIT(key)) ? queue : parent)->member)
	INHERIT(COP_Q_DEFAULT_PARTITION, default_partition);
	INHERIT(COP_Q_DEFAULT_TIME, default_time);
	INHERIT(COP_Q_PRIORITY, priority);
	INHERIT(COP_Q_NODE_GROUPS, node_groups);
	INHERIT(COP_Q_BACKFILL_DEPTH, backfill_depth);
	INHERIT(COP_Q_BORROW_MAX_TIME, borrow_max_time);
	INHERIT(COP_Q_DISABLE_PREEMPTION, disable_preemption);
	INHERIT(COP_Q_PREEMPT_MODE, cancel);
	INHERIT(COP_Q_GRACE_TIME, grace_time);
	INHERIT(COP_Q_MAX_GRACE_TIME, max_grace_time);
	INHERIT(COP_Q_EXEMPT_TIME, exempt_time);
#undef INHERIT
}

static void _publish(cop_policy_t *policy, cop_queue_conf_t *queue)
{
	queue->index = policy->queues.count;
	cop_vec_add(&policy->queues, queue);
	COP_EACH (cop_queue_conf_t, child, &queue->children) {
		_inherit(child, queue);
		_publish(policy, child);
	}
}

/* Queues that an error cut off from root are still the policy's to free. */
static void _publish_strays(cop_reader_t *reader)
{
	COP_EACH (cop_queue_draft_t, queue, &reader->drafts[COP_LINE_QUEUE])
		if (!queue->conf.index)
			cop_vec_add(&reader->policy->queues, &queue->conf);
}

static void _check_grace(cop_reader_t *reader, const cop_queue_draft_t *queue)
{
	if (cop_draft_has(&queue->draft, COP_BIT(COP_Q_MAX_GRACE_TIME)) &&
	    queue->conf.max_grace_time < queue->conf.grace_time)
		cop_reader_warn(
			reader, queue->draft.origin,
			"MaxGraceTime is below GraceTime, which every victim still gets");
}

extern void cop_queues_build(cop_reader_t *reader)
{
	COP_EACH (cop_queue_draft_t, queue, &reader->drafts[COP_LINE_QUEUE])
		_link_parent(reader, queue);
	COP_EACH (cop_queue_draft_t, queue, &reader->drafts[COP_LINE_QUEUE])
		_link_others(reader, queue);
	cop_route_link(reader);
	_publish(reader->policy, &reader->root->conf);
	_publish_strays(reader);
	COP_EACH (cop_queue_draft_t, queue, &reader->drafts[COP_LINE_QUEUE])
		_check_grace(reader, queue);
}
