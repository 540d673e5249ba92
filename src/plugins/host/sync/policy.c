/* policy.c - coppice.conf, and the copy that stands in when it fails */
#include "src/plugins/host/sync/policy.h"

#include <sys/stat.h>

#include "src/common/conf/conf.h"
#include "src/plugins/host/sync/state.h"

/* An empty copy says that the last good state was to have no file. */
#define COPY "coppice_policy"

static bool _is_absent(const char *path)
{
	struct stat status;

	return lstat(path, &status) && errno == ENOENT;
}

static void _save(const char *text)
{
	if (host_state_save(COPY, text) < 0)
		error("coppice: cannot keep a copy of the policy in %s/" COPY
		      ": %m",
		      slurm_conf.state_save_location);
}

static cop_policy_t *_fall_back(void)
{
	char *path = host_state_path(COPY);
	cop_vec_t errors = { 0 };
	cop_policy_t *policy = NULL;
	struct stat status;

	if (stat(path, &status))
		fatal("coppice: %s does not load, and no policy has loaded before. Mend it; \"coppice check\" tests it.",
		      host.path);
	if ((status.st_size || !S_ISREG(status.st_mode)) &&
	    !(policy = cop_conf_restore(path, &errors)))
		fatal("coppice: %s does not load, nor does the copy of the last good policy: %s",
		      host.path, (char *) errors.items[0]);
	error("coppice: %s does not load; the last good policy stays in force%s",
	      host.path, policy ? "" : ", which is to have no queues");
	xfree(path);
	return policy;
}

extern cop_policy_t *host_policy_load(void)
{
	cop_policy_t *policy;
	char *copy = NULL;

	if (_is_absent(host.path)) {
		info("coppice: there is no %s, so jobs run as on stock Slurm",
		     host.path);
		_save("");
		return NULL;
	}
	policy = cop_conf_load(host.path, &host.errors, &copy);
	COP_EACH (const char, message, &host.errors)
		error("coppice: %s", message);
	if (!policy)
		return _fall_back();
	COP_EACH (const char, message, &policy->warnings)
		warning("coppice: %s", message);
	_save(copy);
	free(copy);
	return policy;
}

/* This comes before the policy is loaded for good, which tells of any fault. */
extern const char *cop_host_burst_buffer_type(void)
{
	char *path = get_extra_conf_path("coppice.conf"),
	     *copy = host_state_path(COPY);
	cop_vec_t errors = { 0 };
	cop_policy_t *policy = cop_conf_load(path, &errors, NULL);
	const char *type;

	if (!policy && !_is_absent(path))
		policy = cop_conf_restore(copy, &errors);
	type = policy ? policy->burst_buffer : NULL;
	cop_policy_destroy(policy);
	cop_vec_free(&errors, free);
	xfree(path);
	xfree(copy);
	return type;
}
