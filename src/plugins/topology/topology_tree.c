/*
 * topology_tree.c - topology/coppice under the name of topology/tree
 *
 * topology.yaml names no plugin: for a tree, Slurm loads the first
 * topology_tree.so in PluginDir. This wrapper is installed in a folder of its
 * own, so that only the sites that want it have it in PluginDir.
 *
 * Slurm skips a plugin that it cannot load. So the wrapper is linked
 * to nothing and uses none of Slurm's data: any release can load it, and
 * release.c then stops the wrong release. init() loads topology/coppice.
 */
#include "config.h"

/* This comes first: in a client, Slurm's functions go by other names. */
#include "src/common/slurm_xlator.h"

#include "src/plugins/compat/compat.h"

#include <dlfcn.h>

#include "coppice_config.h"
#include "src/common/plugin.h"

#define REAL_PLUGIN COPPICE_PLUGIN_DIR "/topology_coppice.so"

const char plugin_name[] = "Coppice topology plugin, as topology/tree";
const char plugin_type[] = "topology/tree";
const uint32_t plugin_version = SLURM_VERSION_NUMBER;

static void *coppice;

/*
 * Defines a hook as an indirect function. Slurm looks up the hooks after
 * init(), and dlsym() then calls _find_NAME(), which returns the hook of
 * topology/coppice.
 */
#define FORWARD(name)                                                          \
	static __attribute__((used)) void (*_find_##name(void))(void)          \
	{                                                                      \
		return dlsym(coppice, #name);                                  \
	}                                                                      \
	extern void name(void) __attribute__((ifunc("_find_" #name)));

COPPICE_TOPOLOGY_SYMBOLS(FORWARD)

/* RET NULL, or what went wrong */
static const char *_start_coppice(void)
{
	if (!(coppice = dlopen(REAL_PLUGIN, RTLD_LAZY)))
		return dlerror();
	if (((int (*)(void)) dlsym(coppice, "init"))() != SLURM_SUCCESS)
		return REAL_PLUGIN " did not start";
	return NULL;
}

extern int init(void)
{
	const char *fault = _start_coppice();

	if (!fault)
		return SLURM_SUCCESS;
	if (running_in_slurmctld())
		fatal("coppice: %s. Rebuild Coppice for this Slurm, or take its folder tree out of PluginDir.",
		      fault);
	return error("coppice: %s", fault);
}

extern void fini(void)
{
	plugin_unload(coppice);
}
