/* accounting.c - accounts, QOS and WCKeys that slurmdbd does not know */
#include "src/coppice/check/query.h"

#include <string.h>

#include "slurm/slurm.h"
#include "slurm/slurmdb.h"

#include "src/common/util/text.h"

/* Each suggestion looks at every known name. */
#define MAX_SUGGESTIONS 50

/* A place where the policy names an account, a QOS or a WCKey */
typedef struct {
	cop_origin_t origin;
	cop_key_t key;
	const char *name;
} name_use_t;

/* The names of one kind that slurmdbd has, in lower case */
typedef struct {
	bool hidden; /* slurmdbd hides some or all from this user */
	bool any_allowed; /* a job may give any name */
	cop_map_t names;
} dbd_names_t;

static const char *const nouns[COP_MATCH_KEYS] = {
	[COP_ACCOUNT] = "account",
	[COP_QOS] = "QOS",
	[COP_WCKEY] = "WCKey",
};

static void _add_use(cop_vec_t *uses, cop_origin_t origin, cop_key_t key,
		     const char *name)
{
	name_use_t *use = cop_calloc(1, sizeof(*use));

	*use = (name_use_t){ origin, key, name };
	cop_vec_add(uses, use);
}

static void _add_uses(cop_vec_t *uses, cop_origin_t origin,
		      const cop_names_t *lists, int count)
{
	for (int key = 0; key < count; key++)
		if (nouns[key])
			COP_EACH (char, name, &lists[key].names)
				_add_use(uses, origin, key, name);
}

static void _find_uses(const cop_policy_t *policy, cop_vec_t *uses)
{
	COP_EACH (cop_match_t, match, &policy->matches)
		_add_uses(uses, match->origin, match->keys, COP_MATCH_KEYS);
	COP_EACH (cop_class_conf_t, line, &policy->classes)
		_add_uses(uses, line->match.origin, line->match.keys,
			  COP_MATCH_KEYS);
	COP_EACH (cop_queue_conf_t, queue, &policy->queues) {
		_add_uses(uses, queue->origin, queue->allow, COP_ENTITIES);
		_add_uses(uses, queue->origin, queue->deny, COP_ENTITIES);
	}
	COP_EACH (cop_limit_t, limit, &policy->limits)
		if (limit->entity == COP_ACCOUNT && limit->name)
			_add_use(uses, limit->origin, COP_ACCOUNT, limit->name);
}

static void _add_known(dbd_names_t *known, char *name)
{
	if (name && *name)
		cop_map_set_name(&known->names, cop_text_lower(name), name);
}

/*
 * Only accounts with an association on this cluster count. Under PrivateData a
 * user sees only some associations, and never the root account's own. So its
 * absence shows that the list is incomplete.
 */
static int _load_accounts(void *connection, list_t *clusters,
			  dbd_names_t *known)
{
	slurmdb_assoc_cond_t wanted = { .cluster_list = clusters };
	list_t *all = slurmdb_associations_get(connection, &wanted);
	slurmdb_assoc_rec_t *assoc;

	known->hidden = true;
	while (all && (assoc = slurm_list_pop(all))) {
		_add_known(known, assoc->acct);
		if (!assoc->user && assoc->acct && !strcmp(assoc->acct, "root"))
			known->hidden = false;
	}
	return all ? 0 : -1;
}

static int _load_qos(void *connection, dbd_names_t *known)
{
	slurmdb_qos_cond_t wanted = { 0 };
	list_t *all = slurmdb_qos_get(connection, &wanted);
	slurmdb_qos_rec_t *qos;

	while (all && (qos = slurm_list_pop(all)))
		_add_known(known, qos->name);
	return all ? 0 : -1;
}

/* Only operators may list WCKeys. If none are tracked, a job may give any. */
static void _load_wckeys(void *connection, list_t *clusters, bool tracked,
			 dbd_names_t *known)
{
	slurmdb_wckey_cond_t wanted = { .cluster_list = clusters };
	list_t *all = slurmdb_wckeys_get(connection, &wanted);
	slurmdb_wckey_rec_t *wckey;

	while (all && (wckey = slurm_list_pop(all)))
		_add_known(known, wckey->name);
	known->hidden = !all;
	known->any_allowed = !tracked && !known->names.count;
}

static int _load(const slurm_conf_t *conf, dbd_names_t *known)
{
	void *connection = slurmdb_connection_get(NULL);
	list_t *clusters = slurm_list_create(NULL);

	slurm_list_append(clusters, conf->cluster_name);
	if (!connection ||
	    _load_accounts(connection, clusters, &known[COP_ACCOUNT]) < 0 ||
	    _load_qos(connection, &known[COP_QOS]) < 0)
		return -1;
	_load_wckeys(connection, clusters, conf->conf_flags & CONF_FLAG_WCKEY,
		     &known[COP_WCKEY]);
	/*
	 * slurmdbd hangs up on a user that it has refused. A close would then
	 * fail, and end this process on a symbol that libslurm lacks.
	 */
	if (!known[COP_WCKEY].hidden)
		slurmdb_connection_close(&connection);
	return 0;
}

static void _try_name(void *name, void *guess)
{
	cop_guess_try(guess, name);
}

static void _compare(const cop_vec_t *uses, const dbd_names_t *known,
		     cop_vec_t *warnings)
{
	cop_map_t missing[COP_MATCH_KEYS] = { 0 };

	COP_EACH (const name_use_t, use, uses) {
		const dbd_names_t *kind = &known[use->key];
		const char *name = use->name;
		cop_guess_t guess = { .word = name };

		if (kind->any_allowed || cop_map_get_name(&kind->names, name) ||
		    cop_map_get_name(&missing[use->key], name))
			continue;
		cop_map_set_name(&missing[use->key], name, name);
		if (kind->hidden)
			continue;
		if (warnings->count < MAX_SUGGESTIONS)
			cop_map_walk(&kind->names, _try_name, &guess);
		cop_warn_unknown(warnings, use->origin, nouns[use->key],
				 &guess);
	}
	for (int key = 0; key < COP_MATCH_KEYS; key++)
		if (known[key].hidden && missing[key].count)
			cop_warn(
				warnings, (cop_origin_t){ 0 },
				"slurmdbd lists every %s only to operators, so some were not checked",
				nouns[key]);
}

extern int cop_query_accounting(const cop_policy_t *policy, cop_vec_t *warnings)
{
	dbd_names_t known[COP_MATCH_KEYS] = { 0 };
	cop_vec_t uses = { 0 };
	slurm_conf_t *conf;

	_find_uses(policy, &uses);
	if (!uses.count)
		return 0;
	slurm_init(NULL);
	if (slurm_load_ctl_conf(0, &conf) != SLURM_SUCCESS)
		return -1;
	if (!conf->accounting_storage_type ||
	    !strstr(conf->accounting_storage_type, "slurmdbd"))
		return 0;
	if (_load(conf, known) < 0)
		return -1;
	cop_query_answered();
	_compare(&uses, known, warnings);
	return 0;
}
