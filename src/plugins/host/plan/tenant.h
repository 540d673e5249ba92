/* tenant.h - a node's hardware and a job's part of it, for the planner */
#ifndef COP_HOST_TENANT_H
#define COP_HOST_TENANT_H

#include "src/plugins/host/host.h"

#include "src/common/plan/timeline.h"

extern void host_node_kind_read(const node_record_t *node_ptr,
				cop_node_kind_t *kind);

/* RET what the job holds of a node, its nth; all but the end */
extern cop_tenant_t host_tenant_read(const job_record_t *job_ptr, uint32_t n,
				     int node, const cop_node_kind_t *kind);

#endif
