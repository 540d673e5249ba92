/* slurm_queue.c - write the pools, the queues and the class idle */
#include "src/coppice/import/slurm.h"

#include <stdlib.h>
#include <string.h>

#include "src/common/conf/format.h"
#include "src/common/conf/value.h"

typedef struct {
	cop_slurm_t *slurm;
	cop_import_t *import;
	cop_vec_t queues; /* cop_slurm_queue_t */
	cop_slurm_queue_t *base; /* it takes the jobs that match nothing */
} writer_t;

static void _write_globals(writer_t *writer)
{
	static const cop_origin_t none;

	if (!cop_slurm_has_victims(writer->slurm)) {
		cop_slurm_explain(writer->slurm,
				  "As in Slurm, no job moves up for its wait.");
		cop_import_line(writer->import, none, "StarveAfter=UNLIMITED");
		return;
	}
	cop_slurm_explain(
		writer->slurm,
		"As in Slurm, a job preempts at once and as much as it needs, and no job moves up for its wait.");
	cop_import_line(
		writer->import, none,
		"ReclaimAfter=0 RoundLimit=100%% GraceTime=0 StarveAfter=UNLIMITED");
}

/* Adds the partition to pool, with all that overlap it by way of any others. */
static void _gather_pool(const cop_slurm_t *slurm, uint32_t partition,
			 cop_slurm_set_t *pool)
{
	cop_nodes_add(pool, partition);
	COP_EACH_NODE (i, slurm->partitions[partition].overlaps)
		if (!cop_nodes_has(pool, i))
			_gather_pool(slurm, i, pool);
}

/* RET the default partition, if it is in the pool; or else the largest */
static const cop_slurm_partition_t *_find_chief(const cop_slurm_t *slurm,
						const cop_slurm_set_t *pool)
{
	const cop_slurm_partition_t *chief =
		&slurm->partitions[cop_nodes_next(pool, 0)];

	COP_EACH_NODE (i, pool) {
		if (&slurm->partitions[i] == slurm->default_partition)
			return slurm->default_partition;
		if (slurm->partitions[i].node_count > chief->node_count)
			chief = &slurm->partitions[i];
	}
	return chief;
}

static void _write_pool(writer_t *writer, const cop_slurm_set_t *pool,
			bool *explained)
{
	cop_slurm_t *slurm = writer->slurm;
	const cop_site_line_t *chief = _find_chief(slurm, pool)->line;
	const char *name = chief->head.value;

	if (cop_nodes_count(pool) > 1) {
		if (!cop_text_is_of(name, COP_POOL_ALPHABET) ||
		    strlen(name) > COP_MAX_NAME)
			name = cop_import_text(writer->import, "pool.%u",
					       cop_nodes_next(pool, 0) + 1);
		if (!*explained)
			cop_slurm_explain(slurm, "Partitions that share nodes");
		*explained = true;
		cop_import_line(writer->import, cop_slurm_origin(slurm, chief),
				"PoolName=%s", name);
		cop_import_name(writer->import, "Partitions",
				cop_slurm_partition_names(slurm, pool));
	}
	COP_EACH_NODE (i, pool)
		slurm->partitions[i].pool = name;
}

static void _write_pools(writer_t *writer)
{
	cop_slurm_t *slurm = writer->slurm;
	bool explained = false;

	for (uint32_t i = 0; i < slurm->partition_count; i++) {
		cop_slurm_set_t *pool;

		if (slurm->partitions[i].pool)
			continue;
		pool = cop_slurm_new_set(slurm, slurm->partition_count);
		_gather_pool(slurm, i, pool);
		_write_pool(writer, pool, &explained);
	}
}

static bool _are_alike(const cop_slurm_t *slurm, const cop_slurm_kind_t *a,
		       const cop_slurm_kind_t *b)
{
	if (a->role != b->role || a->first != b->first)
		return false;
	if (a->role == COP_SLURM_OWNER)
		return true;
	return a->priority == b->priority && a->shielded == b->shielded &&
	       a->mode == b->mode && a->grace == b->grace &&
	       !cop_slurm_has_offer(slurm, a) && !cop_slurm_has_offer(slurm, b);
}

static void _join_queue(writer_t *writer, cop_slurm_kind_t *kind)
{
	cop_slurm_t *slurm = writer->slurm;
	cop_slurm_queue_t *queue = NULL;

	COP_EACH (cop_slurm_queue_t, other, &writer->queues)
		if (_are_alike(slurm, other->kind, kind))
			queue = other;
	if (!queue) {
		queue = cop_import_alloc(writer->import, sizeof(*queue));
		queue->kind = kind;
		queue->kinds = cop_slurm_new_set(slurm, slurm->kinds.count);
		cop_vec_add(&writer->queues, queue);
	}
	cop_nodes_add(queue->kinds, kind->index);
	if (kind == slurm->default_kind)
		queue->kind = kind;
}

/* RET how well the queue suits everyday jobs, and those that match nothing */
static int _rate_as_base(const cop_slurm_t *slurm,
			 const cop_slurm_queue_t *queue)
{
	const cop_slurm_kind_t *kind = queue->kind;

	if (kind->role == COP_SLURM_OWNER)
		return 0;
	if (kind->role == COP_SLURM_IDLE)
		return 1;
	if (kind == slurm->default_kind)
		return 5;
	if (kind->role == COP_SLURM_PLAIN && !cop_slurm_has_offer(slurm, kind))
		return 4;
	return cop_slurm_is_empty(kind->victims) ? 3 : 2;
}

static void _find_queues(writer_t *writer)
{
	cop_slurm_t *slurm = writer->slurm;

	COP_EACH (cop_slurm_kind_t, kind, &slurm->kinds)
		_join_queue(writer, kind);
	COP_EACH (cop_slurm_queue_t, queue, &writer->queues)
		if (!writer->base || _rate_as_base(slurm, queue) >
					     _rate_as_base(slurm, writer->base))
			writer->base = queue;
}

static const char *_name(writer_t *writer, const cop_slurm_kind_t *kind,
			 const char *parent, const char *name)
{
	return cop_import_queue_name(
		writer->import, cop_slurm_origin(writer->slurm, kind->line),
		parent, name);
}

/* RET the PreemptMode for the victims of a queue, or NULL for the default */
static const char *_preempt_mode(writer_t *writer, const cop_slurm_kind_t *kind)
{
	if (kind->mode == COP_SLURM_CANCEL)
		return "CANCEL";
	if (kind->mode != COP_SLURM_SUSPEND)
		return NULL;
	cop_import_rough(
		writer->import,
		cop_slurm_setting(writer->slurm, kind->line, NULL),
		"its jobs are %s, not suspended, for a job that lacks more than their CPUs",
		strcmp(cop_slurm_global(writer->slurm, "JobRequeue"), "0") !=
				0 ?
			"requeued" :
			"ended (JobRequeue=0)");
	return "SUSPEND";
}

/* Adds the words that say how the queue's jobs preempt and are preempted. */
static void _find_words(writer_t *writer, const cop_slurm_kind_t *kind,
			cop_vec_t *words)
{
	cop_import_t *import = writer->import;
	const char *mode = _preempt_mode(writer, kind);

	if (kind->priority)
		cop_vec_add(words, cop_import_text(import, "Priority=%d",
						   kind->priority));
	if (kind->shielded)
		cop_vec_add(words, "DisablePreemption=YES");
	if (mode)
		cop_vec_add(words,
			    cop_import_text(import, "PreemptMode=%s", mode));
	if (kind->grace)
		cop_vec_add(
			words,
			cop_import_text(import, "GraceTime=%s",
					cop_format_duration(kind->grace).text));
}

static const char *_match(writer_t *writer, const cop_slurm_set_t *kinds)
{
	return cop_import_text(writer->import, "%s=%s",
			       writer->slurm->by_qos ? "QOS" : "Partitions",
			       cop_slurm_kind_names(writer->slurm, kinds));
}

static void _write_owned(writer_t *writer, const cop_slurm_queue_t *queue)
{
	cop_slurm_t *slurm = writer->slurm;
	cop_slurm_set_t *owned =
		cop_slurm_new_set(slurm, slurm->partition_count);

	COP_EACH_NODE (i, queue->kinds)
		cop_nodes_or(owned, cop_slurm_kind(slurm, i)->partitions);
	cop_import_name(writer->import, "OwnPartition",
			cop_slurm_partition_names(slurm, owned));
}

/* RET a name that says what the kinds of a queue have in common */
static const char *_choose_name(writer_t *writer,
				const cop_slurm_queue_t *queue)
{
	const cop_slurm_kind_t *kind = queue->kind;
	const char *name = "others", *full;

	if (writer->queues.count == 1)
		return "all";
	if (cop_nodes_count(queue->kinds) == 1 ||
	    kind->role == COP_SLURM_OWNER ||
	    kind == writer->slurm->default_kind)
		return kind->name;
	if (kind->role == COP_SLURM_IDLE)
		name = "scavengers";
	else if (kind->role == COP_SLURM_RANKED || kind->priority)
		name = cop_import_text(writer->import, "%s%d",
				       writer->slurm->by_qos ? "level" : "tier",
				       abs(kind->priority));
	full = queue->parent ? cop_import_text(writer->import, "%s.%s",
					       queue->parent, name) :
			       name;
	return cop_map_get_name(&writer->import->names, full) ? kind->name :
								name;
}

/* IN heading - or NULL */
static void _write_queue(writer_t *writer, cop_slurm_queue_t *queue,
			 const char *heading)
{
	cop_slurm_t *slurm = writer->slurm;
	const cop_slurm_kind_t *kind = queue->kind;
	bool alone = writer->queues.count == 1;
	const char *match = alone ? "Users=*" : _match(writer, queue->kinds);
	cop_vec_t words = { 0 };

	queue->name =
		_name(writer, kind, queue->parent, _choose_name(writer, queue));
	_find_words(writer, kind, &words);
	if (queue == writer->base &&
	    cop_slurm_offer_accounts(slurm, queue, alone ? NULL : match,
				     &words) &&
	    !heading)
		heading = "In force";
	if (heading)
		cop_slurm_explain(slurm, heading);
	cop_import_line(writer->import, cop_slurm_origin(slurm, kind->line),
			"QueueName=%s", queue->name);
	cop_import_word(writer->import, "%s", match);
	if (kind->role == COP_SLURM_OWNER)
		_write_owned(writer, queue);
	COP_EACH (const char, word, &words)
		cop_import_word(writer->import, "%s", word);
	cop_vec_free(&words, NULL);
}

static void _write_role(writer_t *writer, cop_slurm_role_t role,
			const char *explanation)
{
	COP_EACH (cop_slurm_queue_t, queue, &writer->queues) {
		if (queue->kind->role != role)
			continue;
		_write_queue(writer, queue, explanation);
		explanation = NULL;
	}
}

static int _by_priority(const void *a, const void *b)
{
	const cop_slurm_kind_t *x = (*(cop_slurm_queue_t *const *) a)->kind;
	const cop_slurm_kind_t *y = (*(cop_slurm_queue_t *const *) b)->kind;

	if (x->priority != y->priority)
		return y->priority - x->priority;
	return (x->index > y->index) - (x->index < y->index);
}

static void _write_tree(writer_t *writer, const cop_slurm_kind_t *first,
			int number)
{
	const char *name =
		_name(writer, first, NULL,
		      number > 1 ? cop_import_text(writer->import, "tiers%d",
						   number) :
				   "tiers");
	cop_vec_t children = { 0 };

	cop_slurm_explain(
		writer->slurm,
		"Here a job preempts those of the queues with a lower Priority.");
	cop_import_line(writer->import,
			cop_slurm_origin(writer->slurm, first->line),
			"QueueName=%s PreemptWithin=YES", name);
	COP_EACH (cop_slurm_queue_t, queue, &writer->queues)
		if (queue->kind->first == first)
			cop_vec_add(&children, queue);
	cop_vec_sort(&children, _by_priority);
	COP_EACH (cop_slurm_queue_t, queue, &children) {
		queue->parent = name;
		_write_queue(writer, queue, NULL);
	}
	cop_vec_free(&children, NULL);
}

static void _write_trees(writer_t *writer)
{
	int count = 0;

	COP_EACH (const cop_slurm_kind_t, kind, &writer->slurm->kinds)
		if (kind->role == COP_SLURM_RANKED && kind->first == kind)
			_write_tree(writer, kind, ++count);
}

static void _write_class(writer_t *writer)
{
	cop_slurm_t *slurm = writer->slurm;
	cop_slurm_set_t *idle = cop_slurm_new_set(slurm, slurm->kinds.count);

	COP_EACH (const cop_slurm_kind_t, kind, &slurm->kinds)
		if (kind->role == COP_SLURM_IDLE)
			cop_nodes_add(idle, kind->index);
	if (cop_slurm_is_empty(idle))
		return;
	cop_import_line(writer->import, (cop_origin_t){ 0 }, "Class=idle");
	cop_import_word(writer->import, "%s", _match(writer, idle));
}

/*
 * The default queue keeps its match key. Without one, any job could name it,
 * and so leave the queue in which it is preempted.
 */
static void _write_default(writer_t *writer)
{
	if (writer->queues.count < 2)
		return;
	cop_slurm_explain(
		writer->slurm,
		writer->slurm->by_qos ?
			"For the jobs of any other QOS" :
			"For the jobs of a partition that is added later");
	cop_import_line(writer->import, (cop_origin_t){ 0 }, "DefaultQueue=%s",
			writer->base->name);
}

static void _explain_miss(cop_slurm_t *slurm, const cop_slurm_miss_t *miss,
			  const char *role, const char *cause)
{
	if (cop_slurm_is_empty(miss->kinds))
		return;
	cop_slurm_explain(
		slurm,
		cop_import_text(
			slurm->import,
			"There is no %s for %s: jobs of %s run on the same nodes, and %s today.",
			role,
			cop_slurm_shorten(slurm, cop_slurm_kind_names(
							 slurm, miss->kinds)),
			cop_slurm_shorten(slurm, cop_slurm_kind_names(
							 slurm, miss->others)),
			cause));
}

/* Slurm has one order for all jobs. */
static void _note_order(writer_t *writer)
{
	cop_setting_t order = { .name = "the order of waiting jobs" };
	size_t count = 0;

	COP_EACH (const cop_slurm_queue_t, queue, &writer->queues)
		count += queue->kind->role == COP_SLURM_PLAIN ||
			 queue->kind->role == COP_SLURM_RANKED;
	if (count > 1)
		cop_import_rough(
			writer->import, &order,
			"it is Slurm's within a queue; between queues, a queue's use and its Priority count first");
}

extern void cop_slurm_write_queues(cop_slurm_t *slurm)
{
	writer_t writer = { .slurm = slurm, .import = slurm->import };

	_find_queues(&writer);
	_write_globals(&writer);
	_write_pools(&writer);
	_write_role(
		&writer, COP_SLURM_OWNER,
		"Owners: their jobs preempt all others on the nodes of their partitions.");
	_write_trees(&writer);
	_write_role(&writer, COP_SLURM_PLAIN,
		    writer.queues.count > 1 ? "Everyday jobs" : "All jobs");
	_write_role(
		&writer, COP_SLURM_IDLE,
		"Scavengers: their jobs start last, and give way to any other job.");
	_write_class(&writer);
	_write_default(&writer);
	_explain_miss(slurm, &slurm->not_owners, "OwnPartition",
		      "do not give way there");
	_explain_miss(slurm, &slurm->not_idle, "Class=idle",
		      "do not preempt there");
	COP_EACH (const cop_slurm_queue_t, queue, &writer.queues)
		if (cop_slurm_has_offer(slurm, queue->kind))
			cop_slurm_offer_qos(slurm, queue);
	_note_order(&writer);
	cop_vec_free(&writer.queues, NULL);
}
