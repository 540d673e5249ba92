/* start.c - check slurm.conf, and build Coppice's state */
#include "src/plugins/host/host.h"

#include <dlfcn.h>

#include "src/plugins/host/backend/backend.h"
#include "src/plugins/host/backend/reason.h"
#include "src/plugins/host/backend/suspend.h"
#include "src/plugins/host/backend/victim.h"
#include "src/plugins/host/hooks/select.h"
#include "src/plugins/host/plan/plan.h"
#include "src/plugins/host/plan/rooms.h"
#include "src/plugins/host/record/cluster.h"
#include "src/plugins/host/sync/journal.h"
#include "src/plugins/host/sync/policy.h"
#include "src/plugins/host/sync/refresh.h"
#include "src/plugins/host/sync/sync.h"
#include "src/plugins/host/totals/totals.h"

static bool _lists(const char *list, const char *type, const char *name)
{
	char *copy = xstrdup(list), *rest = NULL;
	bool found = false;

	for (char *item = copy ? strtok_r(copy, ",", &rest) : NULL; item;
	     item = strtok_r(NULL, ",", &rest)) {
		if (!xstrncmp(item, type, strlen(type)))
			item += strlen(type);
		found |= !xstrcmp(item, name);
	}
	xfree(copy);
	return found;
}

static int _require(bool present, const char *why, const char *line)
{
	if (present)
		return SLURM_SUCCESS;
	error("coppice: %s. Set this in slurm.conf: %s", why, line);
	return SLURM_ERROR;
}

static int _check_selector(void)
{
	Dl_info library = { .dli_fname = "" };
	char *folder, *line;
	int rc;

	if (xstrcmp(slurm_conf.select_type, "select/cons_tres"))
		return _require(false, "queues work only with select/cons_tres",
				"SelectType=select/cons_tres");
	dladdr(&host, &library);
	folder = xdirname(library.dli_fname);
	line = xstrdup_printf("PluginDir=%s:%s", folder, default_plugin_path);
	rc = _require(
		host.stock_select,
		"Coppice's select_cons_tres.so is not loaded: its folder must come before Slurm's own, and it must be built for Slurm " SLURM_VERSION_STRING,
		line);
	xfree(folder);
	xfree(line);
	return rc;
}

static void _attach(cop_selector_t *stock)
{
	host.stock_select = stock;
	host_plan_read_parameters();
}

static void _changed(job_record_t *job_ptr)
{
	if (host_plan_is_on())
		host_rooms_note(job_ptr);
	cop_host_changed(job_ptr);
}

static void _renewed(void)
{
	host_suspended_zero_priorities();
	host_rooms_outdate();
}

static void _stop(void)
{
	host_victims_free();
	host_suspended_free();
	host_totals_free();
	host_sync_free();
	host_cluster_free();
	cop_sched_destroy(host.sched);
	cop_policy_destroy(host.policy);
	cop_vec_free(&host.errors, free);
	xfree(host.path);
	host = (host_t){ .stock_select = host.stock_select };
}

static void _log_start(void)
{
	const cop_policy_t *policy = host.policy;

	info("coppice: %zu queues and %zu limits in force, Mode=%s",
	     policy->queues.count - 1, policy->limits.count,
	     cop_mode_words[policy->mode]);
	if (policy->mode == COP_MODE_RECLAIM && !host.own_preempt)
		info("coppice: order and preemption stay Slurm's until slurm.conf has PreemptType=preempt/coppice");
	if (policy->mode != COP_MODE_RECLAIM && host.own_preempt)
		info("coppice: nobody is preempted, since PreemptType is preempt/coppice and Mode is not Reclaim");
}

const cop_select_hooks_t cop_host_select_hooks = {
	.attach = _attach,
	.select = host_select,
	.changed = _changed,
	.renewed = _renewed,
	.may_resume = host_may_resume,
};

extern int cop_host_check_setup(void)
{
	uint16_t mode = slurm_conf.preempt_mode;
	int rc =
		_require(_lists(slurm_conf.bb_type, "burst_buffer/", "coppice"),
			 "the plugin that keeps the queues is not loaded",
			 "BurstBufferType=burst_buffer/coppice");

	if (rc == SLURM_SUCCESS)
		rc = _check_selector();
	rc |= _require(
		_lists(slurm_conf.job_submit_plugins, "job_submit/", "coppice"),
		"without job_submit/coppice an update could dodge a queue's rules",
		"JobSubmitPlugins=coppice");
	if (!xstrcmp(slurm_conf.preempt_type, "preempt/coppice"))
		rc |= _require(
			mode == PREEMPT_MODE_REQUEUE ||
				mode == PREEMPT_MODE_CANCEL,
			"preempt/coppice requeues or cancels, as coppice.conf says",
			"PreemptMode=REQUEUE");
	return rc;
}

static void _build_ledger(void)
{
	host_cluster_name_resources(&host.policy->resources);
	host.sched = cop_sched_create(host.policy, &host_backend,
				      host.own_preempt, time(NULL));
	host.ledger = host.sched->ledger;
	host.enforcing = host.sched->enforcing;
	host.reclaiming = host.sched->reclaiming;
	host_refresh();
	host.started = true;
	_log_start();
}

extern void cop_host_start(void)
{
	double started = host_clock();

	_stop();
	host.own_preempt = !xstrcmp(slurm_conf.preempt_type, "preempt/coppice");
	host.path = get_extra_conf_path("coppice.conf");
	host_reasons_forget();
	host_suspended_adopt();
	host_journal_restore_victims();
	if ((host.policy = host_policy_load()))
		_build_ledger();
	host_totals_start();
	host_journal_restore_claims();
	host.longest_hold = host_clock() - started;
}
