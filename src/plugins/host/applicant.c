/* applicant.c - who a job is, and where it may go, for choosing its queue */
#include "src/plugins/host/applicant.h"

#include "src/common/util/text.h"
#include "src/plugins/host/request.h"

/* Each id is looked up once: a directory server may be slow. */
typedef struct {
	cop_map_t names;
	char number[16];
} names_t;

static names_t users, groups;

/* Whether any rule names a group: unknown (0), no (-1) or yes (1) */
static int uses_groups;

static const char *_name(names_t *cache, uint32_t id,
			 char *(*look_up)(uint32_t))
{
	char *name = cop_map_get(&cache->names, &id, sizeof(id));

	if (!name && (name = look_up(id)))
		cop_map_set(&cache->names, &id, sizeof(id), name);
	if (name)
		return name;
	snprintf(cache->number, sizeof(cache->number), "%u", id);
	return cache->number;
}

static bool _uses_groups(void)
{
	if (uses_groups)
		return uses_groups > 0;
	uses_groups = -1;
	COP_EACH (const cop_match_t, match, &host.policy->matches)
		if (match->keys[COP_GROUP].names.count)
			uses_groups = 1;
	COP_EACH (const cop_queue_conf_t, conf, &host.policy->queues)
		if (conf->allow[COP_GROUP].names.count ||
		    conf->deny[COP_GROUP].names.count)
			uses_groups = 1;
	return uses_groups > 0;
}

/* RET a copy of text that lasts as long as the applicant */
static const char *_add_key(host_applicant_t *applicant, cop_key_t key,
			    const char *text)
{
	char *copy = cop_strdup(text);

	if (key >= COP_ACCOUNT)
		cop_text_lower(copy);
	cop_vec_add(&applicant->strings, copy);
	cop_vec_add(&applicant->core.keys[key], copy);
	return copy;
}

static void _add_identity(host_applicant_t *applicant)
{
	const job_desc_msg_t *desc = &applicant->desc;
	const char **names = applicant->core.names;
	gid_t *gids = NULL;
	int count = 0;

	names[COP_USER] =
		_add_key(applicant, COP_USER, host_user_name(desc->user_id));
	names[COP_GROUP] =
		_add_key(applicant, COP_GROUP, host_group_name(desc->group_id));
	if (_uses_groups())
		count = group_cache_lookup(desc->user_id, desc->group_id,
					   (char *) names[COP_USER], &gids);
	for (int i = 0; i < count; i++)
		_add_key(applicant, COP_GROUP, host_group_name(gids[i]));
	xfree(gids);
}

static void _add_default_qos(host_applicant_t *applicant,
			     slurmdb_assoc_rec_t *assoc)
{
	slurmdb_qos_rec_t wanted = { 0 }, *qos = NULL;

	assoc_mgr_get_default_qos_info(assoc, &wanted);
	assoc_mgr_fill_in_qos(acct_db_conn, &wanted, 0, &qos, true);
	if (qos)
		_add_key(applicant, COP_QOS, qos->name);
}

/* The default account and QOS, and the accounts above, are slurmdbd's. */
static void _add_association(host_applicant_t *applicant, char *partition)
{
	assoc_mgr_lock_t locks = { .assoc = READ_LOCK,
				   .qos = READ_LOCK,
				   .user = READ_LOCK };
	const job_desc_msg_t *desc = &applicant->desc;
	slurmdb_assoc_rec_t wanted = { .acct = desc->account,
				       .partition = partition,
				       .uid = desc->user_id };
	slurmdb_assoc_rec_t *assoc = NULL;

	assoc_mgr_lock(&locks);
	assoc_mgr_fill_in_assoc(acct_db_conn, &wanted, 0, &assoc, true);
	if (!desc->qos || !desc->qos[0])
		_add_default_qos(applicant, assoc);
	for (; assoc; assoc = assoc->usage->parent_assoc_ptr)
		_add_key(applicant, COP_ACCOUNT, assoc->acct);
	assoc_mgr_unlock(&locks);
}

static void _add_accounting(host_applicant_t *applicant, char *partition)
{
	const job_desc_msg_t *desc = &applicant->desc;
	const cop_vec_t *accounts = &applicant->core.keys[COP_ACCOUNT];
	char *list = xstrdup(desc->qos), *rest = NULL;

	if (desc->account && desc->account[0])
		_add_key(applicant, COP_ACCOUNT, desc->account);
	if (slurm_with_slurmdbd())
		_add_association(applicant, partition);
	if (accounts->count)
		applicant->core.names[COP_ACCOUNT] = accounts->items[0];
	for (char *qos = list ? strtok_r(list, ",", &rest) : NULL; qos;
	     qos = strtok_r(NULL, ",", &rest))
		_add_key(applicant, COP_QOS, qos);
	xfree(list);
	/* Slurm marks a default with a star. */
	if (desc->wckey)
		_add_key(applicant, COP_WCKEY,
			 desc->wckey + (desc->wckey[0] == '*'));
}

static bool _try_partition(void *arg, const char *name, cop_option_t *option)
{
	const host_applicant_t *applicant = arg;
	const part_record_t *part_ptr = find_part_record((char *) name);

	if (part_ptr)
		host_option(&applicant->desc, part_ptr, option);
	return part_ptr;
}

/* RET the partitions that it names, or else the one that Slurm would give */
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

static void _add_options(host_applicant_t *applicant,
			 const cop_vec_t *partitions)
{
	const job_desc_msg_t *desc = &applicant->desc;
	const part_record_t *first = partitions->items[0];
	cop_applicant_t *core = &applicant->core;

	core->options = cop_alloc(partitions->count, sizeof(cop_option_t));
	COP_EACH (const part_record_t, part_ptr, partitions)
		host_option(desc, part_ptr,
			    &core->options[core->option_count++]);
	if (desc->time_limit == NO_VAL)
		core->time = first->default_time == NO_VAL ? COP_TIME_OPEN :
							     COP_TIME_DEFAULT;
	if (!desc->partition && !desc->reservation) {
		core->try_partition = _try_partition;
		core->arg = applicant;
	}
}

extern bool host_applicant_of_desc(host_applicant_t *applicant,
				   const job_desc_msg_t *desc)
{
	cop_applicant_t *core = &applicant->core;
	cop_vec_t partitions = { 0 };
	char *named;

	_find_partitions(desc, &partitions);
	if (!partitions.count)
		return false;
	*applicant = (host_applicant_t){ .desc = *desc };
	_add_identity(applicant);
	_add_accounting(applicant,
			((part_record_t *) partitions.items[0])->name);
	_add_options(applicant, &partitions);
	cop_vec_free(&partitions, NULL);
	if ((core->named = named = cop_comment_queue(desc->comment)))
		cop_vec_add(&applicant->strings, named);
	core->tasks =
		desc->array_bitmap ? bit_set_count(desc->array_bitmap) : 1;
	return true;
}

extern bool host_applicant_of_record(host_applicant_t *applicant,
				     const job_record_t *job_ptr)
{
	job_desc_msg_t desc;

	if (!job_ptr->details || !job_ptr->part_ptr)
		return false;
	host_desc_of_record(&desc, job_ptr);
	if (!IS_JOB_PENDING(job_ptr) || !job_ptr->part_ptr_list)
		desc.partition = job_ptr->part_ptr->name;
	if (!host_applicant_of_desc(applicant, &desc))
		return false;
	applicant->core.time = COP_TIME_GIVEN;
	applicant->core.accepted = true;
	return true;
}

extern void host_applicant_free(host_applicant_t *applicant)
{
	for (int key = 0; key < COP_PARTITION; key++)
		cop_vec_free(&applicant->core.keys[key], NULL);
	cop_vec_free(&applicant->strings, free);
	free(applicant->core.options);
}

extern bool host_applicant_rule(const job_record_t *job_ptr,
				const cop_queue_t *queue, cop_ruling_t *ruling)
{
	host_applicant_t applicant;
	char *refusal = NULL;
	bool found;

	if (!host_applicant_of_record(&applicant, job_ptr))
		return false;
	applicant.core.prefer = queue->name;
	found = !cop_router_choose(host.router, &applicant.core, ruling,
				   &refusal) &&
		ruling->queue == queue;
	free(refusal);
	host_applicant_free(&applicant);
	return found;
}

extern const char *host_user_name(uid_t uid)
{
	return _name(&users, uid, uid_to_string_or_null);
}

extern const char *host_group_name(gid_t gid)
{
	return _name(&groups, gid, gid_to_string_or_null);
}

extern void host_names_forget(void)
{
	cop_map_free(&users.names, xfree_ptr);
	cop_map_free(&groups.names, xfree_ptr);
	uses_groups = 0;
}
