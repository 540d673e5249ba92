/* association.c - the defaults that slurmdbd's records give a job */
#include "src/plugins/host/record/association.h"

#include "src/common/util/text.h"

static void _add_key(cop_vec_t *keys, const char *text)
{
	if (text && *text)
		cop_vec_add(keys, cop_text_lower(cop_strdup(text)));
}

static char *_or_null(char *text)
{
	return text && *text ? text : NULL;
}

static slurmdb_assoc_rec_t *_find_association(const job_desc_msg_t *desc,
					      const part_record_t *part_ptr)
{
	slurmdb_assoc_rec_t wanted = { .acct = _or_null(desc->account),
				       .partition = part_ptr->name,
				       .uid = desc->user_id };
	slurmdb_assoc_rec_t *assoc = NULL;

	assoc_mgr_fill_in_assoc(acct_db_conn, &wanted, 0, &assoc, true);
	return assoc;
}

/* RET the QOS of that name, or with NULL the association's default; or NULL */
static slurmdb_qos_rec_t *_find_qos(slurmdb_assoc_rec_t *assoc, char *name)
{
	slurmdb_qos_rec_t wanted = { .name = name }, *qos = NULL;

	assoc_mgr_get_default_qos_info(assoc, &wanted);
	assoc_mgr_fill_in_qos(acct_db_conn, &wanted, 0, &qos, true);
	return qos;
}

/* Of several QOS, Slurm takes the limits of the one of highest priority. */
static slurmdb_qos_rec_t *_find_first_qos(const job_desc_msg_t *desc,
					  slurmdb_assoc_rec_t *assoc)
{
	char *list = xstrdup(desc->qos), *rest = NULL;
	slurmdb_qos_rec_t *first = NULL;

	for (char *name = list ? strtok_r(list, ",", &rest) : NULL; name;
	     name = strtok_r(NULL, ",", &rest)) {
		slurmdb_qos_rec_t *qos = _find_qos(assoc, name);

		if (qos && (!first || qos->priority > first->priority))
			first = qos;
	}
	xfree(list);
	return first ? first : _find_qos(assoc, NULL);
}

/* Slurm fills in the default WCKey only after the job has been admitted. */
static void _add_default_wckey(const job_desc_msg_t *desc, cop_vec_t *keys)
{
	slurmdb_user_rec_t user = { .uid = desc->user_id };

	if (desc->wckey || !(slurm_conf.conf_flags & CONF_FLAG_WCKEY))
		return;
	assoc_mgr_fill_in_user(acct_db_conn, &user, 0, NULL, true);
	_add_key(keys, user.default_wckey);
}

static void _add_from_records(const job_desc_msg_t *desc,
			      const part_record_t *part_ptr, cop_vec_t *keys)
{
	assoc_mgr_lock_t locks = { .assoc = READ_LOCK,
				   .qos = READ_LOCK,
				   .user = READ_LOCK };
	const slurmdb_qos_rec_t *qos;
	slurmdb_assoc_rec_t *assoc;

	assoc_mgr_lock(&locks);
	assoc = _find_association(desc, part_ptr);
	if (!_or_null(desc->qos) && (qos = _find_qos(assoc, NULL)))
		_add_key(&keys[COP_QOS], qos->name);
	for (; assoc; assoc = assoc->usage->parent_assoc_ptr)
		_add_key(&keys[COP_ACCOUNT], assoc->acct);
	_add_default_wckey(desc, &keys[COP_WCKEY]);
	assoc_mgr_unlock(&locks);
}

/* RET new counts of TRES, for a job whose own Slurm has not worked out yet */
static uint64_t *_count_tres(const cop_tres_t *tres,
			     const part_record_t *part_ptr)
{
	uint64_t *counts = xcalloc(slurmctld_tres_cnt, sizeof(*counts));

	for (int i = 0; i < slurmctld_tres_cnt; i++) {
		int r = cop_resources_find(&host.policy->resources,
					   assoc_mgr_tres_name_array[i]);

		if (r >= 0)
			counts[i] = (uint64_t) tres->of[r];
	}
	counts[TRES_ARRAY_BILLING] = (uint64_t) assoc_mgr_tres_weighted(
		counts, part_ptr->billing_weights, slurm_conf.priority_flags,
		true);
	return counts;
}

extern void host_association_keys(const job_desc_msg_t *desc,
				  const part_record_t *part_ptr,
				  cop_vec_t *keys)
{
	char *list = xstrdup(desc->qos), *rest = NULL;

	_add_key(&keys[COP_ACCOUNT], desc->account);
	for (char *qos = list ? strtok_r(list, ",", &rest) : NULL; qos;
	     qos = strtok_r(NULL, ",", &rest))
		_add_key(&keys[COP_QOS], qos);
	xfree(list);
	/* Slurm marks a default with a star. */
	if (desc->wckey)
		_add_key(&keys[COP_WCKEY], desc->wckey + (*desc->wckey == '*'));
	if (slurm_with_slurmdbd())
		_add_from_records(desc, part_ptr, keys);
}

/* Slurm's own check fills in the time, so run it on a copy of desc. */
extern uint32_t host_association_time(const job_desc_msg_t *desc,
				      const cop_part_desc_t *part_desc)
{
	assoc_mgr_lock_t locks = { .assoc = READ_LOCK,
				   .qos = READ_LOCK,
				   .tres = READ_LOCK,
				   .user = READ_LOCK };
	part_record_t *part_ptr = find_part_record(part_desc->partition->name);
	acct_policy_limit_set_t limit_set = { 0 };
	job_desc_msg_t copy = *desc;
	slurmdb_assoc_rec_t *assoc;
	slurmdb_qos_rec_t *qos;
	uint64_t *counts;
	uint32_t reason;

	if (!(accounting_enforce & ACCOUNTING_ENFORCE_LIMITS) || !part_ptr)
		return COP_NO_TIME_LIMIT;
	assoc_mgr_lock(&locks);
	assoc = _find_association(desc, part_ptr);
	qos = _find_first_qos(desc, assoc);
	counts = _count_tres(&part_desc->tres, part_ptr);
	assoc_mgr_unlock(&locks);

	copy.time_limit = NO_VAL;
	if (!copy.tres_req_cnt)
		copy.tres_req_cnt = counts;
	limit_set.tres = xcalloc(slurmctld_tres_cnt, sizeof(*limit_set.tres));
	if (assoc)
		acct_policy_validate(&copy, part_ptr, NULL, assoc, qos, &reason,
				     &limit_set, false);
	xfree(limit_set.tres);
	xfree(counts);
	if (!copy.time_limit || copy.time_limit == NO_VAL)
		return COP_NO_TIME_LIMIT;
	return MIN(copy.time_limit * 60ULL, COP_NO_TIME_LIMIT);
}
