/* tree.c - join the queues into a tree, and hand settings down it */
#include "src/common/conf/queue.h"

#define HOLDS_NO_JOBS "it has child queues, and jobs sit in leaves"

static const cop_capacity_t whole = { .kind = COP_CAPACITY_PERCENT,
				      .value = 1 };

static cop_queue_draft_t *_add_implicit(cop_reader_t *reader, const char *name)
{
	cop_queue_draft_t *queue = cop_reader_alloc(reader, sizeof(*queue));

	queue->conf.name = cop_reader_strdup(reader, name);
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
	reader->root->conf.max_preemptions = COP_UNLIMITED;
	cop_global_set_graces(reader, &reader->root->conf);
	if (reader->drafts[COP_LINE_QUEUE].count)
		return;
	only = _add_implicit(reader, "default");
	only->conf.depth = 1;
	cop_vec_add(&reader->drafts[COP_LINE_QUEUE], only);
	reader->policy->default_queue = &only->conf;
}

/* RET the key that bars the queue from having declared children, or NULL */
static const char *_key_barring_children(const cop_queue_draft_t *queue)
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
	if (_key_barring_children(parent) && !parent->conf.children.count)
		cop_reader_error(
			reader,
			cop_origin_later(queue->conf.origin,
					 parent->conf.origin),
			"queue %s cannot be declared under %s, which has %s",
			queue->conf.name, parent->conf.name,
			_key_barring_children(parent));
	queue->conf.parent = &parent->conf;
	cop_vec_add(&parent->conf.children, &queue->conf);
}

/* Children under a queue with Route or AutoCreate get an error of their own. */
static bool _is_plain_parent(const cop_queue_draft_t *queue)
{
	return queue->conf.children.count &&
	       cop_draft_lacks(&queue->draft,
			       COP_BIT(COP_Q_ROUTE) |
				       COP_BIT(COP_Q_AUTO_CREATE));
}

/* RET the latest of origin, the queue's line and its first child's line */
static cop_origin_t _with_first_child(const cop_queue_draft_t *queue,
				      cop_origin_t origin)
{
	const cop_queue_conf_t *child = queue->conf.children.items[0];

	if (!queue->conf.depth)
		return origin;
	origin = cop_origin_later(origin, queue->conf.origin);
	return cop_origin_later(origin, child->origin);
}

extern cop_queue_draft_t *cop_queues_non_parent(cop_reader_t *reader,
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

extern cop_queue_draft_t *cop_queues_non_route(cop_reader_t *reader,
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

static void _link_pull_from(cop_reader_t *reader, cop_queue_draft_t *queue)
{
	const cop_ref_t *ref = queue->pull_from;
	cop_queue_draft_t *peer = cop_queues_non_parent(reader, ref);

	if (!peer || !cop_queues_non_route(reader, ref))
		return;
	if (peer == queue)
		cop_reader_error(reader, ref->origin,
				 "a queue cannot pull from itself");
	else if (_key_barring_children(queue) || _key_barring_children(peer))
		cop_reader_error(
			reader,
			_key_barring_children(queue) ?
				ref->origin :
				cop_origin_later(ref->origin,
						 peer->conf.origin),
			"PullFrom joins two declared leaves; neither can have AutoCreate");
	queue->conf.pull_from = &peer->conf;
}

static void _link_when_and_pull_from(cop_reader_t *reader,
				     cop_queue_draft_t *queue)
{
	cop_mask_t for_leaves = COP_KEY_RANGE(COP_Q_MATCH, COP_MATCH_KEYS) |
				COP_BIT(COP_Q_PULL_FROM);

	queue->conf.when = cop_window_found(queue->when);
	if (_is_plain_parent(queue))
		cop_queue_refuse_keys(
			reader, queue, for_leaves,
			_with_first_child(queue, queue->conf.origin),
			HOLDS_NO_JOBS);
	else if (cop_draft_has(&queue->draft, COP_BIT(COP_Q_PULL_FROM)))
		_link_pull_from(reader, queue);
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
	INHERIT(COP_Q_PREEMPT_MODE, suspend);
	INHERIT(COP_Q_GRACE_TIME, grace_time);
	INHERIT(COP_Q_MAX_GRACE_TIME, max_grace_time);
	INHERIT(COP_Q_EXEMPT_TIME, exempt_time);
	INHERIT(COP_Q_MAX_PREEMPTIONS, max_preemptions);
	INHERIT(COP_Q_USER_SHARE, user_share);
	INHERIT(COP_Q_PREEMPT_WITHIN, preempt_within);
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

extern void cop_queues_build(cop_reader_t *reader)
{
	const cop_vec_t *queues = &reader->drafts[COP_LINE_QUEUE];

	COP_EACH (cop_queue_draft_t, queue, queues)
		_link_parent(reader, queue);
	COP_EACH (cop_queue_draft_t, queue, queues)
		_link_when_and_pull_from(reader, queue);
	cop_route_link(reader);
	_publish(reader->policy, &reader->root->conf);
	COP_EACH (cop_queue_draft_t, queue, queues) {
		/* The policy also frees queues that an error cut off. */
		if (!queue->conf.index)
			cop_vec_add(&reader->policy->queues, &queue->conf);
		if (cop_draft_has(&queue->draft,
				  COP_BIT(COP_Q_MAX_GRACE_TIME)) &&
		    queue->conf.max_grace_time < queue->conf.grace_time)
			cop_reader_warn(
				reader, queue->draft.origin,
				"MaxGraceTime is below GraceTime, which every victim still gets");
	}
}
