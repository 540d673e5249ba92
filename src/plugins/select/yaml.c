/*
 * yaml.c - keep topology.yaml from turning Coppice's placement off unseen
 *
 * The wrapper checks, since it is the one file of Coppice's that is loaded
 * then.
 */
#include "src/plugins/select/yaml.h"

#include "src/plugins/compat/compat.h"

#include <dlfcn.h>
#include <unistd.h>

static bool _has_file(const char *folder, const char *name)
{
	char *path = xstrdup_printf("%s/%s", folder, name);
	bool found = !access(path, F_OK);

	xfree(path);
	return found;
}

static bool _our_tree_is_first(void)
{
	char *folders = xstrdup(slurm_conf.plugindir), *rest = NULL;
	char *folder = strtok_r(folders, ":", &rest);
	bool ours;

	while (folder && !_has_file(folder, "topology_tree.so"))
		folder = strtok_r(NULL, ":", &rest);
	ours = folder && _has_file(folder, "../topology_coppice.so");
	xfree(folders);
	return ours;
}

static void _stop(const char *path)
{
	Dl_info self = { .dli_fname = "" };

	dladdr(_stop, &self);
	fatal("coppice: with %s, Slurm pays no heed to TopologyPlugin=topology/coppice. Set this in slurm.conf: PluginDir=%s/tree:%s",
	      path, xdirname(self.dli_fname), slurm_conf.plugindir);
}

extern void cop_check_topology_yaml(void)
{
	char *path;

	if (!COMPAT_TOPOLOGY_YAML ||
	    xstrcmp(slurm_conf.topology_plugin, "topology/coppice"))
		return;
	path = get_extra_conf_path("topology.yaml");
	if (!access(path, F_OK) && !_our_tree_is_first())
		_stop(path);
	xfree(path);
}
