/*
 * A wrapper around Slurm's select/cons_tres, under the same file name
 *
 * It needs the stock file, where Slurm finds all that is not defined here. A
 * name of its own would get into the saved state. Clients and slurmd load it
 * too; there, and where no other plugin of Coppice's is in use, calls pass
 * through.
 */
#include "config.h"

/* First: in a program that links libslurm, its functions go by other names. */
#include "src/common/slurm_xlator.h"

#include "src/plugins/host/hooks.h"

#include <dlfcn.h>

#include "src/plugins/select/yaml.h"

/* NOLINTNEXTLINE(bugprone-macro-parentheses): a name */
#define STOCK(name) ((__typeof__(name) *) _stock(&stock_##name, #name))
#define WRAPS(name) static void *stock_##name

const uint32_t plugin_version = SLURM_VERSION_NUMBER;

static const cop_select_hooks_t *hooks;

WRAPS(init);
WRAPS(select_p_node_init);
WRAPS(select_p_reconfigure);
WRAPS(select_p_job_test);
WRAPS(select_p_select_nodeinfo_set);
WRAPS(select_p_job_fini);
WRAPS(select_p_job_resized);
WRAPS(select_p_job_mem_reduce);
WRAPS(select_p_job_expand);
WRAPS(select_p_job_suspend);
WRAPS(select_p_job_resume);

static void *_stock(void **function, const char *name)
{
	if (!*function)
		*function = dlsym(RTLD_NEXT, name);
	return *function;
}

static int _changed(job_record_t *job_ptr, int rc)
{
	if (hooks)
		hooks->changed(job_ptr);
	return rc;
}

static int _stock_select(const cop_job_test_t *call);

extern int
select_p_job_test(job_record_t *job_ptr, bitstr_t *bitmap, uint32_t min_nodes,
		  uint32_t max_nodes, uint32_t req_nodes, uint16_t mode,
		  list_t *preemptee_candidates, list_t **preemptee_job_list,
		  resv_exc_t *resv_exc_ptr, will_run_data_t *will_run_ptr)
{
	cop_job_test_t call = { job_ptr,
				bitmap,
				min_nodes,
				max_nodes,
				req_nodes,
				mode,
				preemptee_candidates,
				preemptee_job_list,
				resv_exc_ptr,
				will_run_ptr };

	return hooks ? hooks->select(&call) : _stock_select(&call);
}

static int _stock_select(const cop_job_test_t *call)
{
	return STOCK(select_p_job_test)(
		call->job_ptr, call->nodes, call->min_nodes, call->max_nodes,
		call->req_nodes, call->mode, call->candidates, call->victims,
		call->resv_exc, call->will_run);
}

/*
 * By its full path, as RUNPATH does not hold where dlopen() is interposed. It
 * stays loaded: its thread and state outlive the other plugins.
 */
static void *_open_library(void)
{
	Dl_info self = { .dli_fname = "" };
	char *path;
	void *library;

	dladdr(&hooks, &self);
	path = xdirname(self.dli_fname);
	xstrcat(path, "/libcoppice_host.so");
	library = dlopen(path, RTLD_LAZY);
	xfree(path);
	return library;
}

/* With topology.yaml, topology/coppice comes from the folder tree. */
static bool _has_other_plugins(void)
{
	return xstrstr(slurm_conf.bb_type, "coppice") ||
	       xstrstr(slurm_conf.topology_plugin, "coppice") ||
	       xstrstr(slurm_conf.plugindir, COPPICE_PLUGIN_DIR "/tree");
}

extern int init(void)
{
	void *library;

	if (running_in_slurmctld())
		cop_check_topology_yaml();
	if (running_in_slurmctld() && _has_other_plugins()) {
		if (!(library = _open_library())) {
			error("coppice: %s", dlerror());
			return SLURM_ERROR;
		}
		hooks = dlsym(library, "cop_host_select_hooks");
		hooks->attach(_stock_select);
	}
	return STOCK(init)();
}

/* Slurm calls this at start, and when a backup takes over. */
extern int select_p_node_init(void)
{
	if (hooks)
		hooks->renewed();
	return STOCK(select_p_node_init)();
}

/* Slurm calls this when a node or partition comes or goes. */
extern int select_p_reconfigure(void)
{
	if (hooks)
		hooks->renewed();
	return STOCK(select_p_reconfigure)();
}

/* Slurm calls this when a job has been given its resources. */
extern int select_p_select_nodeinfo_set(job_record_t *job_ptr)
{
	return _changed(job_ptr, STOCK(select_p_select_nodeinfo_set)(job_ptr));
}

/*
 * cons_tres takes a suspended job off its nodes' lists only if the job is
 * finished. One that is requeued would stay there, even after its record is
 * freed.
 */
extern int select_p_job_fini(job_record_t *job_ptr)
{
	uint32_t state = job_ptr->job_state;
	int rc;

	if (hooks && job_ptr->suspend_time && IS_JOB_PENDING(job_ptr))
		job_ptr->job_state |= JOB_COMPLETE;
	rc = STOCK(select_p_job_fini)(job_ptr);
	job_ptr->job_state = state;
	return _changed(job_ptr, rc);
}

extern int select_p_job_resized(job_record_t *job_ptr, node_record_t *node_ptr)
{
	return _changed(job_ptr,
			STOCK(select_p_job_resized)(job_ptr, node_ptr));
}

COP_HOOK_SINCE_26_05 void select_p_job_mem_reduce(job_record_t *job_ptr)
{
	STOCK(select_p_job_mem_reduce)(job_ptr);
	_changed(job_ptr, SLURM_SUCCESS);
}

extern int select_p_job_expand(job_record_t *from_job_ptr,
			       job_record_t *to_job_ptr)
{
	return _changed(to_job_ptr,
			STOCK(select_p_job_expand)(from_job_ptr, to_job_ptr));
}

extern int select_p_job_suspend(job_record_t *job_ptr, bool indf_susp)
{
	return _changed(job_ptr,
			STOCK(select_p_job_suspend)(job_ptr, indf_susp));
}

extern int select_p_job_resume(job_record_t *job_ptr, bool indf_susp)
{
	if (hooks && !hooks->may_resume(job_ptr))
		return ESLURM_ACCOUNTING_POLICY;
	return _changed(job_ptr,
			STOCK(select_p_job_resume)(job_ptr, indf_susp));
}
