/* select.c - a wrapper of select/cons_tres that changes nothing */
#include "config.h"
#include "coppice_config.h"

#include "src/slurmctld/slurmctld.h"

const char plugin_name[] = "Skeleton " COPPICE_VERSION;

extern int cop_skeleton_read(int index);

/* Calls into slurmctld, which clients could not bind at once. */
extern int not_for_export(void)
{
	return cop_skeleton_read(0) + !find_job_record(1);
}
