/* spec.c - a job of the history, as the options that it is submitted with */
#include "src/coppice/replay/spec.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "src/common/admit/class.h"
#include "src/coppice/replay/shape.h"

/* For a user or group that the history does not name */
#define NAMELESS "unknown"

static uint64_t _divide_up(uint64_t total, uint64_t nodes)
{
	return (total + nodes - 1) / nodes;
}

/* RET a new string: each node's part of a list such as fpga:4,nic:fast:2 */
static char *_gres_per_node(const char *gres, uint32_t nodes)
{
	char *list = NULL;
	size_t size;
	FILE *out = open_memstream(&list, &size);

	while (*gres) {
		int length = (int) strcspn(gres, ",");
		const char *colon = memrchr(gres, ':', length);

		if (colon)
			fprintf(out, "%.*s:%lu", (int) (colon - gres), gres,
				_divide_up(strtoul(colon + 1, NULL, 10),
					   nodes));
		else
			fprintf(out, "%.*s", length, gres);
		gres += length;
		if (*gres)
			fputc(*gres++, out);
	}
	fclose(out);
	return list;
}

/*
 * RET the line of the first partition in the list, or of the default, or NULL
 */
static const cop_sim_partition_t *_find_partition(const cop_site_t *site,
						  const char *list)
{
	size_t length;

	if (!list && !(list = site->default_partition))
		return NULL;
	length = strcspn(list, ",");
	for (size_t i = 0; i < site->partition_count; i++)
		if (!strncmp(site->partitions[i].name, list, length) &&
		    !site->partitions[i].name[length])
			return &site->partitions[i];
	return NULL;
}

/* A job that ran for longer than the default had a limit of its own. */
static void _set_time_limit(const cop_past_job_t *job,
			    const cop_sim_partition_t *partition,
			    cop_sim_spec_t *spec)
{
	uint32_t limit = job->time_limit;

	if (!limit)
		limit = job->run_time <= partition->default_time ?
				partition->default_time :
				0;
	spec->time_limit = job->time_limit;
	spec->default_time = limit ? limit : partition->max_time;
	limit = spec->default_time;
	if (limit && job->run_time > limit)
		spec->overrun = job->run_time - limit;
}

static uint32_t _checkpoint(const cop_replay_t *replay, const char *comment)
{
	uint32_t own = cop_comment_checkpoint(comment);

	return own ? own : replay->checkpoint;
}

/* The model plans a job with a comment more slowly, so most get none. */
static const char *_class_comment(const char *comment)
{
	cop_class_t job_class;

	return cop_comment_class(comment, &job_class) ? comment : NULL;
}

static const char *_features(cop_replay_t *replay, const char *constraints)
{
	char *list;

	if (!constraints || cop_spec_is_expression(constraints))
		return NULL;
	list = cop_strdup(constraints);
	for (char *sign = list; (sign = strchr(sign, '&'));)
		*sign = ',';
	return cop_replay_keep(replay, list);
}

/* RET whether item, as in matlab@db:2,ansys, is a licence that slurmdbd has */
static bool _is_remote(const cop_site_t *site, const char *item)
{
	size_t length = strcspn(item, ":,");

	return memchr(item, '@', length) &&
	       !(site->licenses &&
		 memmem(site->licenses, strlen(site->licenses), item, length));
}

static const char *_local_licenses(cop_replay_t *replay, const char *list)
{
	char *local, *end;

	if (!list || !strchr(list, '@'))
		return list;
	end = local = cop_calloc(strlen(list) + 1, 1);
	for (size_t length; *list; list += length) {
		length = strcspn(list, ",");
		length += list[length] == ',';
		if (!_is_remote(replay->site, list))
			end = mempcpy(end, list, length);
	}
	return cop_replay_keep(replay, local);
}

extern const char *cop_replay_keep(cop_replay_t *replay, char *text)
{
	char *kept = text ? cop_map_get_name(&replay->strings, text) : NULL;

	if (kept)
		free(text);
	else if (text)
		cop_map_set_name(&replay->strings, text, kept = text);
	return kept;
}

extern void cop_spec_describe(cop_replay_t *replay, const cop_past_job_t *job,
			      uint32_t nodes, cop_sim_spec_t *spec)
{
	uint32_t least = COP_MAX(nodes, 1), cpus = COP_MAX(job->cpus, least);
	uint64_t mem = replay->site->counts_memory ? job->mem : 0;
	bool even = nodes && cpus % nodes == 0;

	*spec = (cop_sim_spec_t){
		.user = job->user ? job->user : NAMELESS,
		.group = job->group ? job->group : NAMELESS,
		.account = job->account,
		.qos = job->qos,
		.queue = cop_replay_keep(
			replay, cop_comment_value(job->comment, "queue=")),
		.comment = _class_comment(job->comment),
		.interactive = job->submitted == COP_SUBMITTED_INTERACTIVE,
		.partitions = job->partitions,
		.nodes = (int) least,
		.max_nodes = (int) (nodes ? nodes : cpus),
		.cpus = even ? (int) (cpus / nodes) : 1,
		.spread = even ? 0 : (int) (cpus - least),
		.mem = even ? (int) COP_MIN(mem / nodes, INT_MAX) : 0,
		.mem_per_cpu = even ? 0 : floor((double) mem / cpus),
		.gpus = (int) _divide_up(job->gpus, least),
		.gpu_type = job->gpu_type,
		.licenses = _local_licenses(replay, job->licenses),
		.run_time = COP_MAX(job->run_time, 1),
	};
	if (job->gres)
		spec->gres = cop_replay_keep(replay,
					     _gres_per_node(job->gres, least));
}

extern const char *cop_spec_make(cop_replay_t *replay,
				 const cop_past_job_t *job,
				 cop_sim_spec_t *spec)
{
	const cop_site_t *site = replay->site;
	const cop_sim_partition_t *partition =
		_find_partition(site, job->partitions);
	const char *task = strchr(job->id, '_');
	uint32_t nodes = job->nodes;

	if (!partition && !job->partitions)
		return "the job names no partition, and slurm.conf has no default";
	if (!partition)
		return cop_replay_keep(
			replay, cop_format("slurm.conf has no partition %s",
					   job->partitions));
	if (partition->max_time && job->time_limit > partition->max_time)
		return cop_replay_keep(
			replay,
			cop_format(
				"the time limit is above MaxTime of partition %s",
				partition->name));
	if (!nodes && (job->gpus || job->gres))
		nodes = cop_shape_count_nodes(site, partition->name, job);
	cop_spec_describe(replay, job, nodes, spec);
	if (!job->partitions || !strchr(job->partitions, ','))
		cop_shape_fit_mixed(site, partition->name, spec);
	_set_time_limit(job, partition, spec);
	spec->begin = job->eligible;
	if (task)
		spec->array = cop_replay_keep(
			replay,
			cop_format("%.*s", (int) (task - job->id), job->id));
	spec->features = _features(replay, job->constraints);
	spec->checkpoint = _checkpoint(replay, job->comment);
	spec->exclusive = site->whole_nodes || partition->exclusive;
	spec->exclusive_user = partition->exclusive_user && !spec->exclusive;
	spec->no_requeue = site->no_requeue;
	return NULL;
}

extern bool cop_spec_is_expression(const char *constraints)
{
	return constraints && strpbrk(constraints, "|[(*");
}

extern bool cop_spec_has_remote_license(const cop_site_t *site,
					const char *licenses)
{
	for (const char *at = licenses; at; at = strchr(at, ','))
		if (_is_remote(site, at += *at == ','))
			return true;
	return false;
}
