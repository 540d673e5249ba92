/* state.c - Coppice's files in StateSaveLocation */
#include "src/plugins/host/sync/state.h"

#include "src/common/util/file.h"

extern char *host_state_path(const char *name)
{
	return xstrdup_printf("%s/%s", slurm_conf.state_save_location, name);
}

extern int host_state_save(const char *name, const char *text)
{
	return cop_file_replace(slurm_conf.state_save_location, name, text);
}
