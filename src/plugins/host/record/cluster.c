/* cluster.c - Slurm's nodes, partitions, GRES and licences, for the core */
#include "src/plugins/host/record/cluster.h"

#include "src/common/sched/nodes.h"
#include "src/common/share/share.h"
#include "src/plugins/host/record/nodes.h"
#include "src/plugins/host/record/reservation.h"

static struct {
	cop_map_t by_id; /* int: the resource, or -1 if it is not counted */
	cop_mask_t apart; /* GRES that a job gets only by asking */
	cop_mask_t gpus, gpu_parts;
	cop_mask_t unconsumed; /* GRES that is no_consume on some node */
} gres_index;

/* As last read */
static struct {
	int nodes, available, partitions;
	time_t at;
	bool rewired;
	bool moved; /* a node has joined or left a partition */
	bitstr_t *stuck;
	cop_vec_t names; /* char, by node; "" where there is none */
} seen;

static int _find_gres(const gres_state_t *gres, const char *type)
{
	uint32_t key[] = { gres->plugin_id,
			   type ? gres_build_id((char *) type) : 0 };
	int *known = cop_map_get(&gres_index.by_id, key, sizeof(key));

	if (!known) {
		char *name = cop_format("gres/%s%s%s", gres->gres_name,
					type ? ":" : "", type ? type : "");

		known = cop_calloc(1, sizeof(*known));
		*known = cop_resources_find(&host.policy->resources, name);
		cop_map_set(&gres_index.by_id, key, sizeof(key), known);
		free(name);
	}
	return *known;
}

static void _add(cop_tres_t *tres, int resource, double count)
{
	if (resource >= 0)
		cop_tres_set(tres, resource, tres->of[resource] + count);
}

/* Takes name. */
static void _name(cop_resources_t *resources, char *name)
{
	if (cop_resources_add(resources, name) < 0)
		error("coppice: %s is not counted, as there are more than %d resources",
		      name, COP_MAX_RESOURCES);
	free(name);
}

/* Where the policy names one type of a GRES, all its types are told apart. */
static int _name_types(void *x, void *arg)
{
	const gres_state_t *gres = x;
	const gres_node_state_t *state = gres->gres_data;
	cop_resources_t *resources = arg;
	char *prefix = cop_format("gres/%s:", gres->gres_name);
	bool typed = false;

	for (int r = 0; r < resources->count; r++)
		typed |= !xstrncasecmp(resources->names[r], prefix,
				       strlen(prefix));
	for (int i = 0; typed && i < state->type_cnt; i++)
		_name(resources,
		      cop_format("%s%s", prefix, state->type_name[i]));
	free(prefix);
	return 0;
}

static int _add_node_gres(void *x, void *arg)
{
	const gres_state_t *gres = x;
	const gres_node_state_t *state = gres->gres_data;
	int resource = _find_gres(gres, NULL);

	if (resource < 0)
		return 0;
	if (state->no_consume) {
		gres_index.unconsumed |= COP_BIT(resource);
		return 0;
	}
	if ((gres->config_flags & GRES_CONF_EXPLICIT) ||
	    gres_id_shared(gres->config_flags))
		gres_index.apart |= host.ledger->kin[resource];
	if (gres_id_sharing(gres->plugin_id))
		gres_index.gpus |= host.ledger->kin[resource];
	if (gres_id_shared(gres->config_flags))
		gres_index.gpu_parts |= host.ledger->kin[resource];
	_add(arg, resource, state->gres_cnt_avail);
	for (int i = 0; i < state->type_cnt; i++)
		host_add_gres_type(arg, gres, state->type_name[i],
				   state->type_cnt_avail[i]);
	return 0;
}

/* Adds to an array by node the CPUs that are reserved; all is UINT32_MAX. */
static int _add_reservation(void *x, void *arg)
{
	const slurmctld_resv_t *resv = x;
	const job_resources_t *cores = resv->core_resrcs;
	uint32_t *reserved = arg;

	if (!host_reserved_nodes(resv))
		return 0;
	if (!cores || !cores->cpus || !cores->node_bitmap) {
		for (int i = 0; next_node_bitmap(resv->node_bitmap, &i); i++)
			reserved[i] = UINT32_MAX;
		return 0;
	}
	for (int i = 0, n = 0; next_node_bitmap(cores->node_bitmap, &i);
	     i++, n++)
		if (reserved[i] != UINT32_MAX)
			reserved[i] += cores->cpus[n];
	return 0;
}

/* Not avail_node_bitmap, which the scheduler narrows during a pass. */
static bool _is_usable(const node_record_t *node_ptr)
{
	if (IS_NODE_DOWN(node_ptr) || IS_NODE_FUTURE(node_ptr) ||
	    IS_NODE_DRAIN(node_ptr) || IS_NODE_FAIL(node_ptr))
		return false;
	return !IS_NODE_NO_RESPOND(node_ptr) || IS_NODE_POWERING_UP(node_ptr) ||
	       IS_NODE_POWERED_DOWN(node_ptr);
}

static void _describe_node(node_record_t *node_ptr, uint32_t reserved,
			   cop_node_desc_t *desc)
{
	cop_tres_set(&desc->capacity, COP_NODE, 1);
	cop_tres_set(&desc->capacity, COP_CPU, node_ptr->cpus_efctv);
	cop_tres_set(&desc->capacity, COP_MEM,
		     (double) node_ptr->real_memory - node_ptr->mem_spec_limit);
	if (node_ptr->gres_list)
		list_for_each_ro(node_ptr->gres_list, _add_node_gres,
				 &desc->capacity);
	if (reserved == UINT32_MAX)
		desc->reserved = desc->capacity;
	else
		cop_tres_set(&desc->reserved, COP_CPU, reserved);
	desc->cpu_unit = node_ptr->tpc;
	desc->socket_cpus = node_ptr->cores * node_ptr->tpc;
	desc->usable = _is_usable(node_ptr);
}

/*
 * A new dynamic node takes the index of one that was deleted, and no count or
 * time of Slurm's shows that. RET whether any index has another node now
 */
static bool _read_names(void)
{
	bool changed = false;

	for (int i = 0; i < node_record_count; i++) {
		const node_record_t *node_ptr = node_record_table_ptr[i];
		const char *name = node_ptr ? node_ptr->name : "";

		if ((size_t) i == seen.names.count)
			cop_vec_add(&seen.names, cop_strdup(""));
		if (!xstrcmp(seen.names.items[i], name))
			continue;
		free(seen.names.items[i]);
		seen.names.items[i] = cop_strdup(name);
		changed = true;
	}
	return changed;
}

static void _read_nodes(void)
{
	uint32_t *reserved = cop_calloc(node_record_count, sizeof(*reserved));

	if (resv_list)
		list_for_each_ro(resv_list, _add_reservation, reserved);
	for (int i = node_record_count; i--;) {
		cop_node_desc_t desc = { 0 };

		if (node_record_table_ptr[i])
			_describe_node(node_record_table_ptr[i], reserved[i],
				       &desc);
		cop_node_set(&host.ledger->cluster, i, &desc);
	}
	free(reserved);
}

/* RET what MaxCPUsPerNode and MaxCPUsPerSocket allow of a node, or 0 for all */
static uint32_t _max_cpus(const part_record_t *part_ptr)
{
	uint64_t cpus = part_ptr->max_cpus_per_node, sockets = 0;
	const node_record_t *node_ptr;

	if (part_ptr->max_cpus_per_socket != INFINITE &&
	    part_ptr->node_bitmap) {
		for (int i = 0;
		     (node_ptr = next_node_bitmap(part_ptr->node_bitmap, &i));
		     i++)
			sockets = MAX(sockets, node_ptr->tot_sockets);
		cpus = MIN(cpus, sockets * part_ptr->max_cpus_per_socket);
	}
	return cpus == INFINITE ? 0 : cpus;
}

static void _read_partition(void *value, void *arg)
{
	cop_partition_t *partition = value;
	const part_record_t *part_ptr = find_part_record(partition->name);
	cop_nodes_t *nodes =
		part_ptr ? host_nodes_of(part_ptr->node_bitmap) : NULL;

	(void) arg;
	if (!nodes)
		nodes = cop_nodes_create(0);
	seen.moved |= !cop_nodes_equal(nodes, partition->nodes);
	cop_partition_set_nodes(&host.ledger->cluster, partition, nodes);
	partition->no_preemption =
		part_ptr && part_ptr->preempt_mode == PREEMPT_MODE_OFF;
	partition->max_cpus = part_ptr ? _max_cpus(part_ptr) : 0;
}

static int _meet_partition(void *x, void *arg)
{
	(void) arg;
	cop_partition_get(host.ledger, ((part_record_t *) x)->name);
	return 0;
}

static int _add_license(void *x, void *arg)
{
	const licenses_t *license = x;
	char *name = cop_format("license/%s", license->name);

	_add(arg, cop_resources_find(&host.policy->resources, name),
	     license->total);
	free(name);
	return 0;
}

/* A deficit is of remote licences that are ours, but in use elsewhere. */
static uint32_t _license_deficit(list_t *all, char *name)
{
	list_t *named = compat_parse_licenses(name);
	licenses_t *key = named ? list_peek(named) : NULL;
	const licenses_t *license =
		all && key ? list_find_first(all, compat_is_same_license, key) :
			     NULL;

	FREE_NULL_LIST(named);
	return license ? license->last_deficit : 0;
}

static void _read_licenses(void)
{
	cop_ledger_t *ledger = host.ledger;
	list_t *all = ledger->licenses ? compat_copy_licenses() : NULL;

	COP_EACH_BIT (r, ledger->licenses) {
		char *name = strchr(host.policy->resources.names[r], '/') + 1;

		cop_tres_set(&ledger->license_total, r,
			     (double) get_total_license_cnt(name) -
				     _license_deficit(all, name));
	}
	FREE_NULL_LIST(all);
}

extern void host_cluster_name_resources(cop_resources_t *resources)
{
	char *types = xstrdup(slurm_conf.gres_plugins), *rest = NULL;
	node_record_t *node_ptr;

	for (char *type = types ? strtok_r(types, ",", &rest) : NULL; type;
	     type = strtok_r(NULL, ",", &rest))
		_name(resources, cop_format("gres/%s", type));
	xfree(types);
	for (int i = 0; (node_ptr = next_node(&i)); i++)
		if (node_ptr->gres_list)
			list_for_each_ro(node_ptr->gres_list, _name_types,
					 resources);
}

extern void host_cluster_read(void)
{
	_read_nodes();
	list_for_each_ro(part_list, _meet_partition, NULL);
	cop_map_walk(&host.ledger->cluster.partitions, _read_partition, NULL);
	if (_read_names() || seen.moved || !host.sched->rules.nodes)
		cop_node_rules_read(host.sched);
	seen.moved = false;
	_read_licenses();
	seen.at = time(NULL);
	seen.nodes = active_node_record_count;
	seen.available = bit_set_count(avail_node_bitmap);
	seen.partitions = list_count(part_list);
	seen.rewired |= host.ledger->cluster.rewired;
	cop_pools_measure(host.ledger);
	cop_shares_divide(host.ledger);
}

extern void host_cluster_catch_up(void)
{
	if (seen.nodes != active_node_record_count ||
	    seen.partitions != list_count(part_list))
		host_cluster_read();
}

extern void host_partition_catch_up(cop_partition_t *partition)
{
	if (last_part_update >= seen.at)
		_read_partition(partition, NULL);
}

extern void host_cluster_watch(void)
{
	if (seen.available != bit_set_count(avail_node_bitmap))
		host_cluster_read();
}

extern bool host_cluster_was_rewired(void)
{
	bool rewired = seen.rewired;

	seen.rewired = false;
	return rewired;
}

extern void host_cluster_note_completing(const job_record_t *job_ptr)
{
	if (!job_ptr) {
		FREE_NULL_BITMAP(seen.stuck);
		seen.stuck = bit_alloc(node_record_count);
	} else if (IS_JOB_COMPLETING(job_ptr) && job_ptr->node_bitmap_cg &&
		   host.ledger->now - job_ptr->end_time > COP_HOLD_OVERDUE) {
		bit_or(seen.stuck, job_ptr->node_bitmap_cg);
	}
}

extern bitstr_t *host_stuck_nodes(void)
{
	return seen.stuck;
}

extern void host_cluster_free(void)
{
	FREE_NULL_BITMAP(seen.stuck);
	cop_map_free(&gres_index.by_id, free);
	memset(&gres_index, 0, sizeof(gres_index));
	cop_vec_free(&seen.names, free);
	memset(&seen, 0, sizeof(seen));
}

extern void host_add_gres(cop_tres_t *tres, const gres_state_t *gres,
			  const char *type, double count)
{
	_add(tres, _find_gres(gres, NULL), count);
	host_add_gres_type(tres, gres, type, count);
}

extern void host_add_gres_type(cop_tres_t *tres, const gres_state_t *gres,
			       const char *type, double count)
{
	if (type)
		_add(tres, _find_gres(gres, type), count);
}

extern bool host_gres_is_consumed(const gres_state_t *gres)
{
	int resource = _find_gres(gres, NULL);

	return resource < 0 || !(gres_index.unconsumed & COP_BIT(resource));
}

extern const gres_node_state_t *host_node_gres(int node,
					       const gres_state_t *gres)
{
	list_t *list = node_record_table_ptr[node]->gres_list;
	const gres_state_t *found =
		list ? list_find_first(list, gres_find_id,
				       (void *) &gres->plugin_id) :
		       NULL;

	return found ? found->gres_data : NULL;
}

extern cop_mask_t host_gpu_resources(void)
{
	return gres_index.gpus;
}

extern cop_mask_t host_gpu_parts(void)
{
	return gres_index.gpu_parts;
}

extern cop_mask_t host_exclusive_resources(void)
{
	cop_mask_t mask = COP_BIT(COP_CPU);

	COP_EACH_BIT (r, host.ledger->gres)
		mask |= host.ledger->kin[r];
	return mask & ~gres_index.apart;
}

extern void host_add_licenses(cop_tres_t *tres, char *list)
{
	list_t *licenses;

	if (!host.ledger->licenses || !list)
		return;
	if ((licenses = compat_parse_licenses(list)))
		list_for_each_ro(licenses, _add_license, tres);
	FREE_NULL_LIST(licenses);
}

extern uint16_t host_select_type(const part_record_t *part_ptr)
{
	uint16_t type = slurm_conf.select_type_param;

	/* Slurm ignores a partition's own type on a cluster with CR_CPU. */
	if (!part_ptr->cr_type || !(type & (CR_CORE | CR_SOCKET)))
		return type;
	return (type & ~(CR_CORE | CR_SOCKET | CR_MEMORY)) | part_ptr->cr_type;
}
