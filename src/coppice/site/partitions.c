/* partitions.c - the PartitionName and NodeSet lines */
#include <stdlib.h>
#include <string.h>

#include "src/common/conf/value.h"
#include "src/coppice/site/reader.h"

#define KEYS                                                                   \
	"AllocNodes,AllowAccounts,AllowGroups,AllowQos,Alternate,CpuBind,"     \
	"Default,DefaultTime,DefCpuPerGPU,DefMemPerCPU,DefMemPerGPU,"          \
	"DefMemPerNode,DenyAccounts,DenyQos,DisableRootJobs,Exclusive,"        \
	"ExclusiveTopo,ExclusiveUser,GraceTime,Hidden,LLN,MaxCPUsPerNode,"     \
	"MaxCPUsPerSocket,MaxMemPerCPU,MaxMemPerNode,MaxNodes,MaxTime,"        \
	"MinNodes,Nodes,OverSubscribe,OverTimeLimit,PowerDownOnIdle,"          \
	"PreemptMode,Priority,PriorityJobFactor,PriorityTier,QOS,ReqResv,"     \
	"ResumeTimeout,RootOnly,SelectTypeParameters,Shared,State,"            \
	"SuspendTime,SuspendTimeout,Topology,TRESBillingWeights"

/* One partition, while it is being given its nodes */
typedef struct {
	cop_site_reader_t *reader;
	cop_vec_t *by_node; /* for each node, the names of its partitions */
	const char *name;
} filler_t;

static void _join(const filler_t *filler, const cop_sim_node_t *node)
{
	cop_vec_t *names = &filler->by_node[node - filler->reader->site->nodes];

	if (!names->count || names->items[names->count - 1] != filler->name)
		cop_vec_add(names, filler->name);
}

static bool _has_feature(const char *list, const char *feature)
{
	size_t length = strlen(feature);

	for (; list && *list; list += strcspn(list, ",")) {
		list += strspn(list, ",");
		if (!strncmp(list, feature, length) &&
		    strchr(",", list[length]))
			return true;
	}
	return false;
}

/* IN feature - NULL for all nodes */
static void _join_by_feature(const filler_t *filler,
			     const cop_site_pair_t *pair, const char *feature)
{
	const cop_site_t *site = filler->reader->site;

	if (!cop_site_count_names(filler->reader, pair, site->node_count))
		return;
	for (uint32_t i = 0; i < site->node_count; i++)
		if (!feature || _has_feature(site->nodes[i].features, feature))
			_join(filler, &site->nodes[i]);
}

/* IN sets - NULL within a node set, which cannot name another */
static void _join_list(const filler_t *filler, const cop_site_pair_t *pair,
		       const cop_map_t *sets)
{
	cop_site_reader_t *reader = filler->reader;
	cop_vec_t names = { 0 };

	if (!pair)
		return;
	if (!strcasecmp(pair->value, "ALL"))
		_join_by_feature(filler, pair, NULL);
	else
		cop_site_expand(reader, pair, &names);
	COP_EACH (char, name, &names) {
		const cop_sim_node_t *node =
			cop_map_get_name(&reader->nodes, name);
		const cop_site_line_t *set =
			sets ? cop_map_get_name(sets, name) : NULL;

		if (set && *cop_site_text(set, "Feature"))
			_join_by_feature(filler, pair,
					 cop_site_text(set, "Feature"));
		if (set)
			_join_list(filler, cop_site_find(set, "Nodes"), NULL);
		else if (node)
			_join(filler, node);
		else
			cop_site_fail(
				reader, pair->place,
				"partition %s has %s, which no NodeName line defines",
				filler->name, name);
	}
	cop_vec_free(&names, free);
}

static void _read_sharing(cop_site_reader_t *reader,
			  const cop_site_line_t *line,
			  cop_sim_partition_t *partition)
{
	const char *share = cop_site_text(line, "OverSubscribe");
	const char *exclusive = cop_site_text(line, "Exclusive");

	if (!*share)
		share = cop_site_text(line, "Shared");
	partition->exclusive = !strcasecmp(share, "EXCLUSIVE");
	partition->exclusive_user = cop_site_flag(
		reader, cop_site_find(line, "ExclusiveUser"), false);
	if (*exclusive) {
		partition->exclusive = cop_site_option("NODE,TOPO", exclusive);
		partition->exclusive_user = !strcasecmp(exclusive, "USER");
	}
}

/* The old key Priority overrules both of the new ones, even from DEFAULT. */
static uint32_t _read_priority(cop_site_reader_t *reader,
			       const cop_site_line_t *line, const char *key)
{
	const cop_site_pair_t *old = cop_site_find(line, "Priority");

	return cop_site_number(reader, old ? old : cop_site_find(line, key),
			       UINT16_MAX, 1);
}

/* On a partition's line, CLUSTER is another word for OFF, and GANG is void. */
static bool _has_preemption_off(const cop_site_line_t *line)
{
	const char *list = cop_site_text(line, "PreemptMode");

	return cop_site_option(list, "OFF") ||
	       cop_site_option(list, "CLUSTER") || !strcasecmp(list, "GANG");
}

static cop_sim_partition_t _read_partition(cop_site_reader_t *reader,
					   const cop_site_line_t *line)
{
	cop_sim_partition_t partition = { .name = line->head.value };

	partition.tier = (int) _read_priority(reader, line, "PriorityTier") - 1;
	partition.job_factor =
		(int) _read_priority(reader, line, "PriorityJobFactor") - 1;
	partition.max_time =
		cop_site_minutes(reader, cop_site_find(line, "MaxTime"), 0);
	if (strcasecmp(cop_site_text(line, "DefaultTime"), "NONE") != 0)
		partition.default_time = cop_site_minutes(
			reader, cop_site_find(line, "DefaultTime"), 0);
	partition.no_preemption = _has_preemption_off(line);
	_read_sharing(reader, line, &partition);
	return partition;
}

static void _add_partition(filler_t *filler, const cop_site_line_t *line)
{
	cop_site_reader_t *reader = filler->reader;
	cop_site_t *site = reader->site;
	cop_error_t err;

	filler->name = line->head.value;
	if (cop_value_site_name(filler->name, &err) < 0)
		cop_site_refuse(reader, &line->head, err.text);
	for (size_t i = 0; i < site->partition_count; i++)
		if (site->partitions[i].name == filler->name)
			cop_site_refuse(reader, &line->head,
					"the partition is defined twice");
	if (site->partition_count == COP_SITE_MAX_PARTITIONS)
		cop_site_fail(reader, line->head.place,
			      "there are more than %d partitions",
			      COP_SITE_MAX_PARTITIONS);
	if (reader->error)
		return;
	site->partitions =
		cop_realloc(site->partitions, site->partition_count + 1,
			    sizeof(*site->partitions));
	site->partitions[site->partition_count++] =
		_read_partition(reader, line);
	if (cop_site_flag(reader, cop_site_find(line, "Default"), false))
		site->default_partition = filler->name;
	_join_list(filler, cop_site_find(line, "Nodes"), &reader->node_sets);
}

extern void cop_site_read_partitions(cop_site_reader_t *reader)
{
	cop_site_t *site = reader->site;
	filler_t filler = { .reader = reader };
	cop_site_line_t defaults = { 0 };

	filler.by_node = cop_calloc(site->node_count, sizeof(*filler.by_node));
	COP_EACH (cop_site_line_t, line, &reader->lines)
		if (cop_site_is(line, "NodeSet"))
			cop_map_set_name(&reader->node_sets, line->head.value,
					 line);
	COP_EACH (cop_site_line_t, line, &reader->lines) {
		if (reader->error || !cop_site_is(line, "PartitionName"))
			continue;
		cop_site_note_unknown(reader, line, KEYS);
		if (!cop_site_apply_defaults(line, &defaults))
			_add_partition(&filler, line);
		cop_site_keep_defaults(line);
	}
	for (uint32_t i = 0; i < site->node_count; i++) {
		site->nodes[i].partitions =
			cop_site_join(site, &filler.by_node[i], ",");
		cop_vec_free(&filler.by_node[i], NULL);
	}
	free(filler.by_node);
	cop_map_free(&defaults.pairs, NULL);
	if (!site->partition_count)
		cop_site_fail(reader, (cop_site_place_t){ reader->path, 0 },
			      "no PartitionName line defines a partition");
}
