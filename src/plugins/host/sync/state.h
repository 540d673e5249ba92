/* state.h - Coppice's files in StateSaveLocation */
#ifndef COP_HOST_STATE_H
#define COP_HOST_STATE_H

#include "src/plugins/host/host.h"

/* RET a new string, for xfree() */
extern char *host_state_path(const char *name);

/* Replaces the file atomically, and syncs it. RET 0, or -1 and errno */
extern int host_state_save(const char *name, const char *text);

#endif
