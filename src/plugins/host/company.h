/* company.h - which jobs Slurm keeps off one another's nodes */
#ifndef COP_HOST_COMPANY_H
#define COP_HOST_COMPANY_H

#include "src/plugins/host/host.h"

#include "src/common/reclaim/reclaim.h"

/* Marks the selection's guarded nodes in wish, and sets its clashes. */
extern void host_company_describe(const cop_selection_t *selection,
				  cop_wish_t *wish);

#endif
