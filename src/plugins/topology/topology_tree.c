/*
 * topology_tree.c - topology/coppice under the name of topology/tree
 *
 * topology.yaml names no plugin: for a tree, Slurm loads the first
 * topology_tree.so in PluginDir. This one has a folder of its own, as it is not
 * for all.
 *
 * Slurm passes over a file that it cannot load. So this one is linked to
 * nothing and uses none of Slurm's data: any release can load it, and be
 * stopped by release.c. It loads topology/coppice itself.
 */
#include "config.h"

/* First: in a client, Slurm's functions go by other names. */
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

/* Slurm looks name up after init(), and dlsym() then asks _find_name. */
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
