/*
 * release.c - stop a slurmctld of another release than this plugin is for
 *
 * Slurm would pass over the file, and run its own of the same name if it has
 * one. It does so before init(), hence a constructor. This runs in a release
 * that it does not know, so it touches none of Slurm's data.
 */
#include "src/plugins/compat/compat.h"

#include <dlfcn.h>

#include "src/common/plugin.h"

extern const uint32_t plugin_version;

static __attribute__((constructor)) void _check_release(void)
{
	Dl_info self;

	if (strcmp(program_invocation_short_name, "slurmctld") != 0 ||
	    !dladdr(&plugin_version, &self) ||
	    plugin_peek(self.dli_fname, NULL, 0) != ESLURM_PLUGIN_BAD_VERSION)
		return;
	fatal("coppice: %s was built for Slurm %u.%02u.%u, and this slurmctld is another release. Rebuild Coppice for it, or take Coppice's lines and folders out of slurm.conf.",
	      self.dli_fname, SLURM_VERSION_MAJOR(plugin_version),
	      SLURM_VERSION_MINOR(plugin_version),
	      SLURM_VERSION_MICRO(plugin_version));
}
