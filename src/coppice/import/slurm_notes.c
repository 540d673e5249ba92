/* slurm_notes.c - what slurm.conf needs, what stays Slurm's, and what is lost
 */
#include "src/coppice/import/slurm.h"

#include <stdlib.h>
#include <string.h>

/* Of the limits that a note lists */
#define MAX_KEYS 40
#define MAX_KEY_LENGTH 40

#define USUAL_SHARING 4 /* jobs on a CPU, where OverSubscribe has no count */

/* Keys that Slurm goes on enforcing, each list ending in NULL */
static const char *const partition_keys[] = {
	"AllowAccounts",  "AllowGroups",  "AllowQos",
	"DenyAccounts",	  "DenyQos",	  "AllocNodes",
	"RootOnly",	  "ReqResv",	  "MaxTime",
	"DefaultTime",	  "MaxNodes",	  "MinNodes",
	"MaxCPUsPerNode", "MaxMemPerCPU", "MaxMemPerNode",
	"OverSubscribe",  "QOS",	  NULL
};

static const char *const global_keys[] = { "AccountingStorageEnforce",
					   "PreemptExemptTime", "Licenses",
					   NULL };

typedef struct {
	cop_map_t seen;
	cop_vec_t names;
} limit_list_t;

static void _keep(cop_slurm_t *slurm, const char *subject, cop_vec_t *keys)
{
	if (keys->count)
		cop_import_keep(slurm->import, "%s: %s", subject,
				cop_site_join(slurm->reader.site, keys, ", "));
	cop_vec_free(keys, NULL);
}

static void _keep_partition_keys(cop_slurm_t *slurm)
{
	cop_vec_t keys = { 0 };

	for (const char *const *key = partition_keys; *key; key++) {
		for (uint32_t i = 0; i < slurm->partition_count; i++) {
			if (cop_slurm_is_set(cop_site_text(
				    slurm->partitions[i].line, *key))) {
				cop_vec_add(&keys, *key);
				break;
			}
		}
	}
	_keep(slurm, "of partitions", &keys);
}

static void _add_limit(void *value, void *arg)
{
	const cop_site_pair_t *pair = value;
	limit_list_t *list = arg;

	if (strncasecmp(pair->key, "Grp", 3) != 0 &&
	    strncasecmp(pair->key, "Max", 3) != 0 &&
	    strncasecmp(pair->key, "Min", 3) != 0 &&
	    !cop_site_option("Fairshare,Flags,PreemptExemptTime", pair->key))
		return;
	if (cop_map_get_name(&list->seen, pair->key) ||
	    list->names.count >= MAX_KEYS || strlen(pair->key) > MAX_KEY_LENGTH)
		return;
	cop_map_set_name(&list->seen, pair->key, pair);
	cop_vec_add(&list->names, pair->key);
}

static void _keep_limits(cop_slurm_t *slurm, const char *subject,
			 const cop_vec_t *lines)
{
	limit_list_t list = { 0 };

	COP_EACH (const cop_site_line_t, line, lines)
		cop_map_walk(&line->pairs, _add_limit, &list);
	cop_vec_sort(&list.names, cop_text_compare);
	_keep(slurm, subject, &list.names);
	cop_map_free(&list.seen, NULL);
}

static void _keep_global_keys(cop_slurm_t *slurm)
{
	cop_vec_t keys = { 0 };

	for (const char *const *key = global_keys; *key; key++)
		if (cop_slurm_is_set(cop_slurm_global(slurm, *key)))
			cop_vec_add(&keys, *key);
	if (cop_site_option(cop_slurm_global(slurm, "PreemptParameters"),
			    "min_exempt_priority"))
		cop_vec_add(&keys, "min_exempt_priority");
	_keep(slurm, "of the cluster", &keys);
}

typedef bool partition_test_t(const cop_slurm_t *slurm, uint32_t partition);

/* RET the names of the partitions that pass the test, shortened; or NULL */
static const char *_list_partitions(cop_slurm_t *slurm, partition_test_t *test)
{
	cop_slurm_set_t *set = cop_slurm_new_set(slurm, slurm->partition_count);

	for (uint32_t i = 0; i < slurm->partition_count; i++)
		if (test(slurm, i))
			cop_nodes_add(set, i);
	if (cop_slurm_is_empty(set))
		return NULL;
	return cop_slurm_shorten(slurm, cop_slurm_partition_names(slurm, set));
}

static bool _is_off(const cop_slurm_t *slurm, uint32_t partition)
{
	return slurm->reader.site->partitions[partition].no_preemption;
}

/* IN word - FORCE or YES. RET how many jobs it lets share a CPU, or 0 */
static long _sharing(const cop_slurm_t *slurm, uint32_t partition,
		     const char *word)
{
	const cop_site_line_t *line = slurm->partitions[partition].line;
	const char *value = cop_site_text(line, "OverSubscribe"), *count;

	if (!*value)
		value = cop_site_text(line, "Shared");
	if (!(count = cop_site_option(value, word)))
		return 0;
	return *count == ':' ? strtol(count + 1, NULL, 10) : USUAL_SHARING;
}

static bool _shares_cpus(const cop_slurm_t *slurm, uint32_t partition)
{
	return _sharing(slurm, partition, "FORCE") > 1 ||
	       _sharing(slurm, partition, "YES") > 1;
}

static bool _is_forced_once(const cop_slurm_t *slurm, uint32_t partition)
{
	return _sharing(slurm, partition, "FORCE") == 1;
}

static bool _is_forced_on_another(const cop_slurm_t *slurm, uint32_t partition)
{
	if (_sharing(slurm, partition, "FORCE") < 2)
		return false;
	COP_EACH_NODE (i, slurm->partitions[partition].overlaps)
		if (i != partition && _sharing(slurm, i, "FORCE") > 1)
			return true;
	return false;
}

static bool _is_forced_and_suspended(const cop_slurm_t *slurm,
				     uint32_t partition)
{
	if (_sharing(slurm, partition, "FORCE") < 2)
		return false;
	COP_EACH (const cop_slurm_kind_t, kind, &slurm->kinds)
		if (kind->mode == COP_SLURM_SUSPEND &&
		    cop_nodes_has(kind->partitions, partition))
			return true;
	return false;
}

/* Coppice heeds a partition's OFF, which preempt/qos does not. */
static void _note_partitions_off(cop_slurm_t *slurm)
{
	const char *off = _list_partitions(slurm, _is_off);

	if (!off || !strcasecmp(cop_slurm_global(slurm, "PreemptMode"), "OFF"))
		return;
	if (slurm->by_qos)
		cop_import_rough(
			slurm->import,
			cop_slurm_setting(slurm, NULL, "PreemptType"),
			"it ignores the PreemptMode=OFF of %s, and Coppice does not; remove that and import again, or no job there is preempted",
			off);
	else
		cop_import_keep(slurm->import, "PreemptMode=OFF of %s", off);
}

static void _note_preempt_type(cop_slurm_t *slurm)
{
	cop_setting_t *type = cop_slurm_setting(slurm, NULL, "PreemptType");

	if (!type->value || strcasestr(type->value, "none"))
		return;
	if (strcasestr(type->value, "coppice")) {
		cop_import_drop(
			slurm->import, type,
			"the site's own preemption is no longer set; import the slurm.conf that had it");
		return;
	}
	cop_import_slurm(
		slurm->import,
		"Keep your own PreemptType and PreemptMode until after Mode=Reclaim.");
	if (cop_slurm_has_victims(slurm))
		cop_import_rough(
			slurm->import, type,
			"Coppice takes the victims that lose the least work, whatever their priority");
	else if (slurm->by_qos || strcasestr(type->value, "partition_prio"))
		cop_import_drop(slurm->import, type,
				"it lets no job preempt another today");
	else if (strcasestr(type->value, "qos"))
		cop_import_drop(
			slurm->import, type,
			"nobody preempts; give the output of \"sacctmgr -P show qos\" too");
	else
		cop_import_drop(slurm->import, type,
				"this plugin is not known, so nobody preempts");
}

static void _note_preempt_mode(cop_slurm_t *slurm, const cop_site_line_t *line)
{
	const char *list = cop_site_text(line ? line : &slurm->reader.globals,
					 "PreemptMode");

	if (cop_site_option(list, "WITHIN") ||
	    cop_site_option(list, "PRIORITY"))
		cop_import_drop(
			slurm->import,
			cop_slurm_setting(slurm, line, "PreemptMode"),
			"Coppice does not compare job priorities to preempt; see UserShare=RECLAIM");
}

static void _note_gang(cop_slurm_t *slurm)
{
	cop_setting_t *mode = cop_slurm_setting(slurm, NULL, "PreemptMode");
	const char *sharing = _list_partitions(slurm, _shares_cpus);

	if (cop_slurm_has_gang(slurm) && sharing)
		cop_import_drop(
			slurm->import, mode,
			"without GANG, jobs that share CPUs in %s run at once, and take no turns",
			sharing);
}

static bool _takes_whole_nodes(const cop_slurm_t *slurm)
{
	return strcasestr(cop_slurm_global(slurm, "SelectType"), "linear");
}

/*
 * The selector puts the jobs of two partitions with FORCE on the same CPUs,
 * whatever the count. Only Slurm's own preemption then keeps them apart.
 */
static void _note_forced_sharing(cop_slurm_t *slurm)
{
	cop_setting_t force = { .name = "OverSubscribe", .value = "FORCE" };
	const char *names;

	if (!cop_slurm_has_victims(slurm) && !cop_slurm_has_gang(slurm))
		return;
	if ((names = _list_partitions(slurm, _is_forced_once)))
		cop_import_slurm(
			slurm->import,
			"With preempt/coppice, set OverSubscribe=%s in place of FORCE:1 on %s, or their jobs run on each other's CPUs, and are requeued instead of suspended.",
			_takes_whole_nodes(slurm) ? "EXCLUSIVE" : "NO", names);
	if ((names = _list_partitions(slurm, _is_forced_on_another)))
		cop_import_drop(
			slurm->import, &force,
			"jobs of %s will run on each other's CPUs, whatever their PriorityTier",
			names);
	if ((names = _list_partitions(slurm, _is_forced_and_suspended)))
		cop_import_drop(slurm->import, &force,
				"jobs of %s will be requeued, never suspended",
				names);
}

static void _note_licenses(cop_slurm_t *slurm)
{
	cop_setting_t *licenses = cop_slurm_setting(slurm, NULL, "Licenses");

	licenses->value = NULL;
	if (cop_slurm_has_victims(slurm) &&
	    cop_slurm_is_set(cop_slurm_global(slurm, "Licenses")) &&
	    !cop_site_option(cop_slurm_global(slurm, "PreemptParameters"),
			     "reclaim_licenses"))
		cop_import_rough(
			slurm->import, licenses,
			"a job that may be preempted for its nodes may be for its licences too");
}

/* Unlike slurm.conf, a listing of partitions has their dynamic nodes. */
static void _note_dynamic_nodes(cop_slurm_t *slurm)
{
	cop_setting_t *most = cop_slurm_setting(slurm, NULL, "MaxNodeCount");

	if (most->value && slurm->reader.given.count)
		cop_import_rough(
			slurm->import, most,
			"dynamic nodes may make more partitions overlap; with no file, the import sees them");
}

static void _note_plugins(cop_slurm_t *slurm)
{
	const char *submit = cop_slurm_global(slurm, "JobSubmitPlugins");
	const char *selector = cop_slurm_global(slurm, "SelectType");
	cop_setting_t *buffer =
		cop_slurm_setting(slurm, NULL, "BurstBufferType");

	if (*selector && !strcasestr(selector, "cons_tres"))
		cop_import_slurm(
			slurm->import, "SelectType=select/cons_tres%s",
			_takes_whole_nodes(slurm) ?
				", with OverSubscribe=EXCLUSIVE on each partition. Slurm loses all jobs in that change, so empty the cluster first." :
				"");
	if (cop_slurm_is_set(submit) && !strstr(submit, "coppice"))
		cop_import_slurm(
			slurm->import,
			"Your submit plugins go first: JobSubmitPlugins=%.100s,coppice",
			submit);
	if (!buffer->value || !cop_slurm_is_set(buffer->value) ||
	    strstr(buffer->value, "coppice") || strstr(buffer->value, "none"))
		return;
	if (strstr(buffer->value, "lua")) {
		cop_slurm_explain(slurm, "Moved here from slurm.conf");
		cop_import_line(slurm->import, buffer->origin,
				"BurstBufferType=burst_buffer/lua");
	} else {
		cop_import_drop(slurm->import, buffer,
				"only burst_buffer/lua can run beside Coppice");
	}
}

extern void cop_slurm_write_notes(cop_slurm_t *slurm)
{
	cop_import_keep(slurm->import,
			"job priority, PriorityTier and reservations");
	_keep_global_keys(slurm);
	_keep_partition_keys(slurm);
	_keep_limits(slurm, "of QOS", &slurm->qos);
	_keep_limits(slurm, "of associations", &slurm->associations);
	_note_partitions_off(slurm);
	_note_plugins(slurm);
	_note_preempt_type(slurm);
	_note_preempt_mode(slurm, NULL);
	COP_EACH (const cop_slurm_kind_t, kind, &slurm->kinds)
		_note_preempt_mode(slurm, kind->line);
	_note_gang(slurm);
	_note_forced_sharing(slurm);
	_note_licenses(slurm);
	_note_dynamic_nodes(slurm);
}
