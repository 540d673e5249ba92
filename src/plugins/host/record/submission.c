/* submission.c - who a job is, and where it may go, for choosing its queue */
#include "src/plugins/host/record/submission.h"

#include "src/common/util/text.h"
#include "src/plugins/host/record/association.h"
#include "src/plugins/host/record/names.h"
#include "src/plugins/host/record/request.h"

/* Whether this thread's request, or its first component, came with a script */
static __thread bool request_has_script;

/* Slurm gives later components the script only after the submit plugins. */
static bool _has_script(const job_desc_msg_t *desc)
{
	if (desc->het_job_offset && desc->het_job_offset != NO_VAL)
		return request_has_script;
	return desc->script;
}

static void _add_keys(host_submission_t *submission,
		      const part_record_t *part_ptr)
{
	cop_submission_t *core = &submission->core;

	submission->nameless =
		!host_names_get(&submission->desc, &core->keys[COP_USER],
				&core->keys[COP_GROUP]);
	host_association_keys(&submission->desc, part_ptr, core->keys);
	cop_vec_add(
		&core->keys[COP_INTERACTIVE],
		cop_strdup(_has_script(&submission->desc) ? COP_NO : COP_YES));
	for (cop_key_t key = 0; key < COP_ENTITIES; key++)
		if (core->keys[key].count)
			core->names[key] = core->keys[key].items[0];
}

static uint32_t _longest_time(void *arg, const cop_part_desc_t *part_descs,
			      size_t count)
{
	const host_submission_t *submission = arg;
	uint32_t longest = COP_NO_TIME_LIMIT;

	for (size_t i = 0; i < count; i++) {
		uint32_t time = host_association_time(&submission->desc,
						      &part_descs[i]);

		longest = MIN(longest, time);
	}
	return longest;
}

/* Slurm gives a job with no time limit its MaxWall only after admission. */
static void _cut_open_time(host_submission_t *submission,
			   cop_part_desc_t *part_descs, size_t count)
{
	uint32_t longest;

	if (submission->core.time != COP_TIME_OPEN ||
	    !submission->core.longest_time)
		return;
	longest = _longest_time(submission, part_descs, count);
	for (size_t i = 0; i < count; i++)
		part_descs[i].time_limit =
			MIN(part_descs[i].time_limit, longest);
}

static bool _try_partition(void *arg, const char *name,
			   cop_part_desc_t *part_desc)
{
	host_submission_t *submission = arg;
	const part_record_t *part_ptr = find_part_record((char *) name);

	if (!part_ptr)
		return false;
	host_part_desc(&submission->desc, part_ptr, part_desc);
	_cut_open_time(submission, part_desc, 1);
	return true;
}

/* Finds the partitions that the job names, or else Slurm's default. */
static void _find_partitions(const job_desc_msg_t *desc, cop_vec_t *found)
{
	char *list = xstrdup(desc->partition), *rest = NULL;
	const slurmctld_resv_t *resv =
		desc->reservation ? find_resv_name(desc->reservation) : NULL;
	const part_record_t *part_ptr;

	for (char *name = list ? strtok_r(list, ",", &rest) : NULL; name;
	     name = strtok_r(NULL, ",", &rest)) {
		if (!(part_ptr = find_part_record(name)))
			continue;
		cop_vec_remove(found, part_ptr);
		cop_vec_add(found, part_ptr);
	}
	xfree(list);
	part_ptr = resv && resv->part_ptr ? resv->part_ptr : default_part_loc;
	if (!desc->partition && part_ptr)
		cop_vec_add(found, part_ptr);
}

/*
 * Slurm tries a job that named no partition, and lists several reservations, in
 * the partition of each. RET a new list of its partitions, or NULL for other
 * jobs
 */
static char *_partitions_of_reservations(const job_record_t *job_ptr)
{
	char *names, *list, *rest = NULL;

	if (!IS_JOB_PENDING(job_ptr) || !job_ptr->resv_list ||
	    !(job_ptr->bit_flags & JOB_PART_ASSIGNED))
		return NULL;
	names = xstrdup(job_ptr->resv_name);
	list = xstrdup(job_ptr->partition);
	for (char *name = names ? strtok_r(names, ",", &rest) : NULL; name;
	     name = strtok_r(NULL, ",", &rest)) {
		const slurmctld_resv_t *resv = find_resv_name(name);

		if (resv && resv->part_ptr)
			xstrfmtcat(list, ",%s", resv->part_ptr->name);
	}
	xfree(names);
	return list;
}

static void _add_partitions(host_submission_t *submission,
			    const cop_vec_t *partitions)
{
	const job_desc_msg_t *desc = &submission->desc;
	const part_record_t *first = partitions->items[0];
	cop_submission_t *core = &submission->core;

	core->part_descs =
		cop_calloc(partitions->count, sizeof(cop_part_desc_t));
	COP_EACH (const part_record_t, part_ptr, partitions)
		host_part_desc(desc, part_ptr,
			       &core->part_descs[core->part_count++]);
	if (desc->time_limit == NO_VAL)
		core->time = first->default_time == NO_VAL ? COP_TIME_OPEN :
							     COP_TIME_DEFAULT;
	if (!desc->partition && !desc->reservation)
		core->try_partition = _try_partition;
	core->arg = submission;
}

static bool _takes_under_qos(const job_desc_msg_t *desc, char *qos,
			     const cop_queue_t *queue)
{
	job_desc_msg_t single = *desc;
	host_submission_t submission;
	cop_routing_t routing;
	char *refusal = NULL;
	bool takes;

	single.qos = qos;
	if (!host_submission_of_desc(&submission, &single))
		return false;
	submission.core.prefer = queue->name;
	submission.core.accepted = true;
	takes = !cop_router_choose(host.sched->router, &submission.core,
				   &routing, &refusal) &&
		routing.queue == queue;
	free(refusal);
	host_submission_free(&submission);
	return takes;
}

/*
 * Adds each name in list, which it cuts up, once.
 * RET false if there are more names than QOS, so that Slurm will refuse the job
 */
static bool _split_qos(char *list, cop_vec_t *names)
{
	cop_map_t seen = { 0 };
	char *rest = NULL;

	cop_text_lower(list);
	for (char *name = strtok_r(list, ",", &rest);
	     name && names->count <= g_qos_count;
	     name = strtok_r(NULL, ",", &rest)) {
		if (cop_map_get_name(&seen, name))
			continue;
		cop_map_set_name(&seen, name, name);
		cop_vec_add(names, name);
	}
	cop_map_free(&seen, NULL);
	return names->count <= g_qos_count;
}

extern bool host_submission_of_desc(host_submission_t *submission,
				    const job_desc_msg_t *desc)
{
	cop_submission_t *core = &submission->core;
	cop_vec_t partitions = { 0 };

	_find_partitions(desc, &partitions);
	if (!partitions.count)
		return false;
	*submission = (host_submission_t){ .desc = *desc };
	_add_keys(submission, partitions.items[0]);
	_add_partitions(submission, &partitions);
	cop_vec_free(&partitions, NULL);
	core->named = submission->named =
		cop_comment_value(desc->comment, "queue=");
	core->comment = desc->comment;
	core->has_reservation = desc->reservation;
	core->tasks =
		desc->array_bitmap ? bit_set_count(desc->array_bitmap) : 1;
	return true;
}

extern bool host_submission_of_submission(host_submission_t *submission,
					  const job_desc_msg_t *desc)
{
	cop_submission_t *core = &submission->core;

	if (!desc->het_job_offset)
		request_has_script = desc->script;
	if (!host_submission_of_desc(submission, desc))
		return false;
	core->longest_time = _longest_time;
	if (desc->time_min != NO_VAL)
		core->min_time = MIN(desc->time_min * 60ULL, COP_NO_TIME_LIMIT);
	_cut_open_time(submission, core->part_descs, core->part_count);
	return true;
}

extern bool host_submission_of_record(host_submission_t *submission,
				      const job_record_t *job_ptr)
{
	job_desc_msg_t desc;
	char *partitions;
	bool valid;

	if (!job_ptr->details || !job_ptr->part_ptr)
		return false;
	host_desc_of_record(&desc, job_ptr);
	desc.id = job_ptr->id;
	if ((partitions = _partitions_of_reservations(job_ptr)))
		desc.partition = partitions;
	else if (!IS_JOB_PENDING(job_ptr) || !job_ptr->part_ptr_list)
		desc.partition = job_ptr->part_ptr->name;
	valid = host_submission_of_desc(submission, &desc);
	if (partitions)
		submission->desc.partition = job_ptr->partition;
	xfree(partitions);
	if (!valid)
		return false;
	submission->core.time = COP_TIME_GIVEN;
	submission->core.accepted = true;
	return true;
}

extern void host_submission_free(host_submission_t *submission)
{
	for (int key = 0; key < COP_PARTITION; key++)
		cop_vec_free(&submission->core.keys[key], free);
	free(submission->named);
	free(submission->core.part_descs);
}

extern bool host_submission_rule(const job_record_t *job_ptr,
				 const cop_queue_t *queue,
				 cop_routing_t *routing)
{
	host_submission_t submission;
	char *refusal = NULL;
	bool found;

	if (!host_submission_of_record(&submission, job_ptr))
		return false;
	submission.core.prefer = queue->name;
	found = !cop_router_choose(host.sched->router, &submission.core,
				   routing, &refusal) &&
		routing->queue == queue;
	free(refusal);
	host_submission_free(&submission);
	return found;
}

extern cop_queue_t *host_submission_starting_queue(const job_record_t *job_ptr,
						   cop_queue_t *first)
{
	host_submission_t submission;
	cop_submission_t *core = &submission.core;
	cop_queue_t *queue = first;
	job_desc_msg_t desc;

	host_desc_of_record(&desc, job_ptr);
	desc.id = job_ptr->id;
	if (!host_submission_of_desc(&submission, &desc))
		return first;
	core->time = COP_TIME_GIVEN;
	if (!submission.nameless)
		first = cop_router_keep(host.sched->router, core, first);
	for (size_t i = 0; i < core->part_count; i++) {
		const cop_part_desc_t *part_desc = &core->part_descs[i];

		if (!part_desc->barred && !strcmp(part_desc->partition->name,
						  job_ptr->part_ptr->name))
			queue = cop_part_desc_queue(part_desc, first);
	}
	host_submission_free(&submission);
	return queue;
}

extern char *host_submission_narrow_qos(const job_desc_msg_t *desc,
					const cop_queue_t *queue)
{
	char *list, *kept = NULL;
	cop_vec_t names = { 0 };
	bool narrowed = false;

	if (!xstrchr(desc->qos, ','))
		return NULL;
	list = xstrdup(desc->qos);
	if (!_split_qos(list, &names))
		cop_vec_truncate(&names, 0);
	COP_EACH (char, name, &names) {
		if (_takes_under_qos(desc, name, queue))
			xstrfmtcat(kept, "%s%s", kept ? "," : "", name);
		else
			narrowed = true;
	}
	if (!narrowed)
		xfree(kept);
	cop_vec_free(&names, NULL);
	xfree(list);
	return kept;
}
