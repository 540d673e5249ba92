/* site.c - what slurmctld says of its cluster */
#include "src/coppice/check/site.h"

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

static int _load_settings(cop_site_t *site)
{
	slurm_conf_t *conf;

	if (slurm_load_ctl_conf(0, &conf) != SLURM_SUCCESS)
		return -1;
	site->plugin_dir = _or_empty(conf->plugindir);
	site->select_type = _or_empty(conf->select_type);
	site->job_submit = _or_empty(conf->job_submit_plugins);
	site->burst_buffer = _or_empty(conf->bb_type);
	site->preempt_type = _or_empty(conf->preempt_type);
	site->preempts = conf->preempt_mode != PREEMPT_MODE_OFF;
	return 0;
}

static int _load_partitions(cop_site_t *site)
{
	static const int none[] = { -1 };
	partition_info_msg_t *all;

	if (slurm_load_partitions(0, &all, SHOW_ALL) != SLURM_SUCCESS)
		return -1;
	for (uint32_t i = 0; i < all->record_count; i++) {
		const partition_info_t *from = &all->partition_array[i];
		cop_site_partition_t *to = cop_calloc(1, sizeof(*to));

		to->name = _or_empty(from->name);
		to->ranges = from->node_inx ? from->node_inx : none;
		cop_vec_add(&site->partitions, to);
	}
	return 0;
}

static void _add_resource(cop_site_t *site, char *name)
{
	cop_map_set_name(&site->resources, cop_text_lower(name), site);
	free(name);
}

/* gpu:a100:4(S:0,1) also gives a useless gres/gpu:4 or gres/1): no harm. */
static void _add_gres(cop_site_t *site, char *list)
{
	while (list) {
		char *rest = strsep(&list, ",");
		const char *name = strsep(&rest, ":("),
			   *type = strsep(&rest, ":(");

		_add_resource(site, cop_format("gres/%s", name));
		if (type)
			_add_resource(site,
				      cop_format("gres/%s:%s", name, type));
	}
}

static int _load_nodes(cop_site_t *site)
{
	node_info_msg_t *all;

	if (slurm_load_node(0, &all, SHOW_ALL | SHOW_FUTURE) != SLURM_SUCCESS)
		return -1;
	for (uint32_t i = 0; i < all->record_count; i++) {
		const node_info_t *node = &all->node_array[i];

		cop_map_set_name(&site->nodes, _or_empty(node->name), site);
		for (char *list = node->features; list;)
			cop_map_set_name(&site->features, strsep(&list, ","),
					 site);
		_add_gres(site, node->gres);
	}
	return 0;
}

static int _load_licenses(cop_site_t *site)
{
	license_info_msg_t *all;

	if (slurm_load_licenses(0, &all, SHOW_ALL) != SLURM_SUCCESS)
		return -1;
	for (uint32_t i = 0; i < all->num_lic; i++)
		_add_resource(site,
			      cop_format("license/%s", all->lic_array[i].name));
	return 0;
}

extern int cop_site_load(cop_site_t *site)
{
	*site = (cop_site_t){ 0 };
	slurm_init(NULL);
	if (_load_settings(site) < 0 || _load_partitions(site) < 0 ||
	    _load_nodes(site) < 0)
		return -1;
	return _load_licenses(site);
}

extern char *cop_site_unknown_nodes(const cop_site_t *site, const char *hosts)
{
	hostlist_t *all = slurm_hostlist_create(hosts), *unknown;
	char shown[MAX_SHOWN] = "", *host;
	bool more = false;

	if (!all)
		return cop_strdup(hosts);
	unknown = slurm_hostlist_create(NULL);
	while (!more && (host = slurm_hostlist_shift(all))) {
		if (!cop_map_get_name(&site->nodes, host) &&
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
