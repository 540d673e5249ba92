/* ask.h - get the settings of the running Slurm cluster from its commands */
#ifndef COP_IMPORT_ASK_H
#define COP_IMPORT_ASK_H

#include "src/coppice/import/import.h"

/*
 * Adds a cop_import_file_t to files for what scontrol and sacctmgr print, or an
 * error to the import. The caller frees each file's text.
 */
extern void cop_import_ask_cluster(cop_import_t *import, cop_vec_t *files);

#endif
