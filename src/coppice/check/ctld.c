/* ctld.c - the settings, partitions, nodes and licences that slurmctld has */
#include "src/coppice/check/ctld.h"

#include <stdlib.h>
#include <string.h>

#include "slurm/slurm.h"

#include "src/common/util/text.h"

#define MAX_SHOWN 200 /* bytes of a host list */
#define MAX_UNKNOWN 1000 /* names of one list that are looked for */

static const char *_or_empty(const char *text)
{
	return text ? text : "";
}

static int _load_partitions(cop_ctld_t *ctld)
{
	static const int none[] = { -1 };
	partition_info_msg_t *all;

	if (slurm_load_partitions(0, &all, SHOW_ALL) != SLURM_SUCCESS)
		return -1;
	for (uint32_t i = 0; i < all->record_count; i++) {
		const partition_info_t *from = &all->partition_array[i];
		cop_ctld_partition_t *to = cop_calloc(1, sizeof(*to));

		to->name = _or_empty(from->name);
		to->ranges = from->node_inx ? from->node_inx : none;
		if (from->max_share & SHARED_FORCE)
			to->forced = from->max_share & ~SHARED_FORCE;
		cop_vec_add(&ctld->partitions, to);
	}
	return 0;
}

static void _add_resource(cop_ctld_t *ctld, char *name)
{
	cop_map_set_name(&ctld->resources, cop_text_lower(name), ctld);
	free(name);
}

/* gpu:a100:4(S:0,1) also adds junk such as "gres/1)", which does no harm. */
static void _add_gres(cop_ctld_t *ctld, char *list)
{
	while (list) {
		char *rest = strsep(&list, ",");
		const char *name = strsep(&rest, ":("),
			   *type = strsep(&rest, ":(");

		_add_resource(ctld, cop_format("gres/%s", name));
		if (type)
			_add_resource(ctld,
				      cop_format("gres/%s:%s", name, type));
	}
}

static int _load_nodes(cop_ctld_t *ctld)
{
	node_info_msg_t *all;

	if (slurm_load_node(0, &all, SHOW_ALL | SHOW_FUTURE) != SLURM_SUCCESS)
		return -1;
	for (uint32_t i = 0; i < all->record_count; i++) {
		const node_info_t *node = &all->node_array[i];

		cop_map_set_name(&ctld->nodes, _or_empty(node->name), ctld);
		for (char *list = node->features; list;)
			cop_map_set_name(&ctld->features, strsep(&list, ","),
					 ctld);
		_add_gres(ctld, node->gres);
	}
	return 0;
}

extern int cop_ctld_load(cop_ctld_t *ctld)
{
	license_info_msg_t *licenses;
	slurm_conf_t *conf;

	*ctld = (cop_ctld_t){ 0 };
	slurm_init(NULL);
	if (slurm_load_ctl_conf(0, &conf) != SLURM_SUCCESS ||
	    _load_partitions(ctld) < 0 || _load_nodes(ctld) < 0 ||
	    slurm_load_licenses(0, &licenses, SHOW_ALL) != SLURM_SUCCESS)
		return -1;
	ctld->plugin_dir = _or_empty(conf->plugindir);
	ctld->select_type = _or_empty(conf->select_type);
	ctld->job_submit = _or_empty(conf->job_submit_plugins);
	ctld->burst_buffer = _or_empty(conf->bb_type);
	ctld->preempt_type = _or_empty(conf->preempt_type);
	ctld->preempts = conf->preempt_mode != PREEMPT_MODE_OFF;
	for (uint32_t i = 0; i < licenses->num_lic; i++)
		_add_resource(ctld, cop_format("license/%s",
					       licenses->lic_array[i].name));
	return 0;
}

extern bool cop_ctld_overlap(const cop_ctld_partition_t *one,
			     const cop_ctld_partition_t *other)
{
	const int *a = one->ranges, *b = other->ranges;

	while (*a >= 0 && *b >= 0) {
		if (a[1] < b[0])
			a += 2;
		else if (b[1] < a[0])
			b += 2;
		else
			return true;
	}
	return false;
}

extern char *cop_ctld_unknown_nodes(const cop_ctld_t *ctld, const char *hosts)
{
	hostlist_t *all = slurm_hostlist_create(hosts), *unknown;
	char shown[MAX_SHOWN] = "", *host;
	bool more = false;

	if (!all)
		return cop_strdup(hosts);
	unknown = slurm_hostlist_create(NULL);
	while (!more && (host = slurm_hostlist_shift(all))) {
		if (!cop_map_get_name(&ctld->nodes, host) &&
		    !(more = slurm_hostlist_count(unknown) >= MAX_UNKNOWN))
			slurm_hostlist_push_host(unknown, host);
		free(host);
	}
	slurm_hostlist_ranged_string(unknown, sizeof(shown), shown);
	slurm_hostlist_destroy(unknown);
	slurm_hostlist_destroy(all);
	return *shown ? cop_format("%s%s", shown, more ? " and more" : "") :
			NULL;
}
