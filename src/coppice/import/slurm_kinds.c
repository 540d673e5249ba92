/* slurm_kinds.c - the kinds of job, where they meet, and who preempts whom */
#include "src/coppice/import/slurm.h"

#include <stdlib.h>
#include <string.h>

#include "src/common/conf/value.h"

#define MODES "OFF,REQUEUE,CANCEL,SUSPEND,GANG,WITHIN,PRIORITY,CLUSTER,ON"

/* IN names - the partitions of one node, with commas */
static void _read_set(const cop_map_t *by_name, const cop_slurm_t *slurm,
		      const char *names, cop_slurm_set_t *set)
{
	char *copy = cop_strdup(names);

	for (char *rest = copy; rest;) {
		const cop_slurm_partition_t *partition =
			cop_map_get_name(by_name, strsep(&rest, ","));

		if (partition)
			cop_nodes_add(set, partition - slurm->partitions);
	}
	free(copy);
}

static void _add_node(cop_slurm_t *slurm, const cop_slurm_set_t *partitions)
{
	const cop_slurm_partition_t *usual = slurm->default_partition;

	COP_EACH_NODE (i, partitions) {
		slurm->partitions[i].node_count++;
		cop_nodes_or(slurm->partitions[i].overlaps, partitions);
	}
	if (!usual || !cop_nodes_has(partitions, usual - slurm->partitions))
		return;
	for (uint32_t i = 0; i < slurm->partition_count; i++)
		slurm->partitions[i].covers_default &=
			cop_nodes_has(partitions, i);
}

static void _add_partition(cop_slurm_t *slurm, const cop_site_line_t *line)
{
	const cop_site_t *site = slurm->reader.site;
	uint32_t index = slurm->partition_count++;

	slurm->partitions[index] = (cop_slurm_partition_t){
		.line = line,
		.tier = site->partitions[index].tier + 1,
		.overlaps = cop_slurm_new_set(slurm, site->partition_count),
		.covers_default = site->default_partition,
	};
	if (line->head.value == site->default_partition)
		slurm->default_partition = &slurm->partitions[index];
}

static void _find_partitions(cop_slurm_t *slurm)
{
	const cop_site_t *site = slurm->reader.site;
	cop_map_t by_name = { 0 };

	slurm->partitions = cop_import_alloc(
		slurm->import,
		site->partition_count * sizeof(*slurm->partitions));
	COP_EACH (const cop_site_line_t, line, &slurm->reader.lines) {
		if (!cop_site_is(line, "PartitionName") ||
		    !strcasecmp(line->head.value, "DEFAULT"))
			continue;
		cop_map_set_name(&by_name, line->head.value,
				 &slurm->partitions[slurm->partition_count]);
		_add_partition(slurm, line);
	}
	for (uint32_t i = 0; i < site->node_count; i++) {
		cop_slurm_set_t *set = cop_nodes_create(slurm->partition_count);

		if (site->nodes[i].partitions)
			_read_set(&by_name, slurm, site->nodes[i].partitions,
				  set);
		_add_node(slurm, set);
		free(set);
	}
	cop_map_free(&by_name, NULL);
}

static bool _has_only_modes(const char *list)
{
	char *copy = cop_strdup(list);
	bool known = true;

	for (char *rest = copy; rest && known;)
		known = cop_site_option(MODES,
					cop_text_trim(strsep(&rest, ",")));
	free(copy);
	return known;
}

/* IN line - NULL for the cluster's own mode, which is every other's default */
static cop_slurm_mode_t _read_mode(cop_slurm_t *slurm,
				   const cop_site_line_t *line)
{
	const char *list = cop_site_text(line ? line : &slurm->reader.globals,
					 "PreemptMode");

	/* Only of a QOS does "cluster" mean that; of a partition, it is OFF. */
	if (!*list ||
	    (line && cop_site_is(line, "QOS") && !strcasecmp(list, "cluster")))
		return line ? _read_mode(slurm, NULL) : COP_SLURM_OFF;
	if (!_has_only_modes(list) && !slurm->import->errors.count)
		cop_import_bad(slurm->import,
			       cop_slurm_setting(slurm, line, "PreemptMode"),
			       "expected OFF, REQUEUE, CANCEL or SUSPEND");
	if (cop_site_option(list, "REQUEUE"))
		return COP_SLURM_REQUEUE;
	if (cop_site_option(list, "CANCEL"))
		return COP_SLURM_CANCEL;
	if (cop_site_option(list, "SUSPEND") || cop_site_option(list, "ON"))
		return COP_SLURM_SUSPEND;
	return COP_SLURM_OFF;
}

static int64_t _read_grace(cop_slurm_t *slurm, const cop_site_line_t *line)
{
	const char *text = cop_site_text(line, "GraceTime");
	int64_t seconds = 0;
	cop_error_t err;

	if (cop_site_is(line, "PartitionName") && cop_slurm_is_set(text))
		return cop_site_number(&slurm->reader,
				       cop_site_find(line, "GraceTime"),
				       UINT32_MAX, 0);
	if (cop_slurm_is_set(text) &&
	    cop_value_duration(text, &seconds, &err) < 0)
		cop_import_bad(slurm->import,
			       cop_slurm_setting(slurm, line, "GraceTime"),
			       "%s", err.text);
	return seconds;
}

/*
 * The jobs of a kind that is left out would fall to the default queue, with its
 * rules. So a name that cannot be written is an error.
 */
static void _check_name(cop_slurm_t *slurm, const cop_site_line_t *line)
{
	const char *name = line->head.value;

	if (cop_value_site_name(name, NULL) < 0 || strpbrk(name, "#\\ ") ||
	    !strcmp(name, "*"))
		cop_import_bad(slurm->import,
			       cop_slurm_setting(slurm, line, NULL),
			       "this cannot be a name in coppice.conf");
}

static cop_slurm_kind_t *_add_kind(cop_slurm_t *slurm,
				   const cop_site_line_t *line, size_t most)
{
	cop_slurm_kind_t *kind = cop_import_alloc(slurm->import, sizeof(*kind));

	*kind = (cop_slurm_kind_t){
		.line = line,
		.name = line->head.value,
		.index = slurm->kinds.count,
		.partitions = cop_slurm_new_set(slurm, slurm->partition_count),
		.meets = cop_slurm_new_set(slurm, most),
		.victims = cop_slurm_new_set(slurm, most),
		.preemptors = cop_slurm_new_set(slurm, most),
	};
	cop_vec_add(&slurm->kinds, kind);
	return kind;
}

/* Slurm suspends a job at once, and only by way of gang scheduling. */
static void _read_fate(cop_slurm_t *slurm, cop_slurm_kind_t *kind)
{
	kind->mode = _read_mode(slurm, kind->line);
	if (kind->mode != COP_SLURM_SUSPEND) {
		kind->grace = _read_grace(slurm, kind->line);
	} else if (!cop_slurm_has_gang(slurm)) {
		kind->mode = COP_SLURM_OFF;
		cop_import_drop(
			slurm->import,
			cop_slurm_setting(slurm, kind->line, "PreemptMode"),
			"the cluster's PreemptMode has no GANG, so these jobs are not preempted today");
	}
}

static void _let_preempt(cop_slurm_kind_t *kind, cop_slurm_kind_t *victim)
{
	if (victim->mode == COP_SLURM_OFF ||
	    !cop_nodes_has(kind->meets, victim->index))
		return;
	cop_nodes_add(kind->victims, victim->index);
	cop_nodes_add(victim->preemptors, kind->index);
}

static void _find_by_partition(cop_slurm_t *slurm, bool preempts)
{
	for (uint32_t i = 0; i < slurm->partition_count; i++) {
		const cop_slurm_partition_t *partition = &slurm->partitions[i];
		cop_slurm_kind_t *kind = _add_kind(slurm, partition->line,
						   slurm->partition_count);

		cop_nodes_add(kind->partitions, i);
		cop_nodes_or(kind->meets, partition->overlaps);
		cop_nodes_remove(kind->meets, i);
		if (preempts)
			_read_fate(slurm, kind);
		if (partition == slurm->default_partition)
			slurm->default_kind = kind;
	}
	COP_EACH (cop_slurm_kind_t, kind, &slurm->kinds)
		COP_EACH_NODE (i, kind->meets)
			if (slurm->partitions[i].tier <
			    slurm->partitions[kind->index].tier)
				_let_preempt(kind, cop_slurm_kind(slurm, i));
}

/* RET whether no job can have the QOS, as with one that only limits a partition
 */
static bool _is_unused(const cop_slurm_t *slurm, const char *name)
{
	const char *enforced =
		cop_slurm_global(slurm, "AccountingStorageEnforce");

	return slurm->held_qos.count &&
	       (cop_site_option(enforced, "qos") ||
		cop_site_option(enforced, "all")) &&
	       !cop_map_get_name(&slurm->held_qos, name);
}

/* Adds to set the kinds that a list of QOS names. */
static void _read_qos_list(const cop_map_t *by_name, const char *list,
			   cop_slurm_set_t *set)
{
	char *copy = cop_text_lower(cop_strdup(list));

	for (char *rest = copy; rest;) {
		const char *name = cop_text_trim(strsep(&rest, ","));
		const cop_slurm_kind_t *kind =
			cop_map_get_name(by_name, name + (*name == '+'));

		if (kind)
			cop_nodes_add(set, kind->index);
	}
	free(copy);
}

/* Slurm looks at DenyQos only where AllowQos is not set. */
static void _admit_qos(cop_slurm_t *slurm, const cop_map_t *by_name,
		       uint32_t partition)
{
	const cop_site_line_t *line = slurm->partitions[partition].line;
	const char *allowed = cop_site_text(line, "AllowQos");
	bool allows = *allowed && strcasecmp(allowed, "ALL") != 0;
	cop_slurm_set_t *listed = cop_nodes_create(slurm->kinds.count);

	_read_qos_list(by_name,
		       allows ? allowed : cop_site_text(line, "DenyQos"),
		       listed);
	COP_EACH (cop_slurm_kind_t, kind, &slurm->kinds)
		if (cop_nodes_has(listed, kind->index) == allows)
			cop_nodes_add(kind->partitions, partition);
	free(listed);
}

static void _find_meetings(cop_slurm_t *slurm, cop_slurm_kind_t *kind)
{
	cop_slurm_set_t *reach = cop_nodes_create(slurm->partition_count);

	COP_EACH_NODE (i, kind->partitions)
		cop_nodes_or(reach, slurm->partitions[i].overlaps);
	COP_EACH (const cop_slurm_kind_t, other, &slurm->kinds)
		if (other != kind &&
		    cop_nodes_overlap(reach, other->partitions))
			cop_nodes_add(kind->meets, other->index);
	free(reach);
}

static void _add_qos(cop_slurm_t *slurm, cop_map_t *by_name,
		     const cop_site_line_t *line)
{
	cop_slurm_kind_t *kind;

	if (cop_map_get_name(by_name, line->head.value) ||
	    _is_unused(slurm, line->head.value))
		return;
	if (slurm->kinds.count == COP_SLURM_MAX_QOS) {
		cop_site_fail(&slurm->reader, line->head.place,
			      "there are more than %d QOS", COP_SLURM_MAX_QOS);
		return;
	}
	_check_name(slurm, line);
	kind = _add_kind(slurm, line,
			 COP_MIN(slurm->qos.count, COP_SLURM_MAX_QOS));
	_read_fate(slurm, kind);
	cop_map_set_name(by_name, kind->name, kind);
}

static void _find_by_qos(cop_slurm_t *slurm)
{
	cop_map_t by_name = { 0 };

	COP_EACH (const cop_site_line_t, line, &slurm->qos)
		_add_qos(slurm, &by_name, line);
	for (uint32_t i = 0; i < slurm->partition_count; i++)
		_admit_qos(slurm, &by_name, i);
	COP_EACH (cop_slurm_kind_t, kind, &slurm->kinds) {
		cop_slurm_set_t *listed = cop_nodes_create(slurm->kinds.count);

		_find_meetings(slurm, kind);
		_read_qos_list(&by_name, cop_site_text(kind->line, "Preempt"),
			       listed);
		COP_EACH_NODE (i, listed)
			_let_preempt(kind, cop_slurm_kind(slurm, i));
		free(listed);
	}
	slurm->default_kind = cop_map_get_name(&by_name, "normal");
	slurm->by_qos = slurm->kinds.count;
	cop_map_free(&by_name, NULL);
}

extern void cop_slurm_find_kinds(cop_slurm_t *slurm)
{
	const char *type = cop_slurm_global(slurm, "PreemptType");

	_find_partitions(slurm);
	for (uint32_t i = 0; i < slurm->partition_count; i++)
		_check_name(slurm, slurm->partitions[i].line);
	if (strcasestr(type, "qos"))
		_find_by_qos(slurm);
	if (!slurm->by_qos)
		_find_by_partition(slurm, strcasestr(type, "partition_prio"));
	/* How a kind would be preempted must not set it apart, if it never is.
	 */
	COP_EACH (cop_slurm_kind_t, kind, &slurm->kinds) {
		if (cop_slurm_is_empty(kind->preemptors)) {
			kind->mode = COP_SLURM_REQUEUE;
			kind->grace = 0;
		}
	}
}
