/* mask.h - the nodes that a job may use, and those that it should try first */
#ifndef COP_HOST_MASK_H
#define COP_HOST_MASK_H

#include "src/plugins/host/host.h"

/* Resolves Nodes and OwnNodes, again if nodes are renamed, come or go. */
extern void host_masks_read(bool renamed);
extern void host_masks_free(void);

/* RET the queue whose OwnNodes has the node, or NULL */
extern cop_queue_t *host_mask_owner(int node);

/* RET the queue whose Nodes has the node, or NULL */
extern cop_queue_t *host_mask_fencer(int node);

/* RET whether any rule or hold keeps the job part off some node */
extern bool host_is_masked(const cop_job_part_t *job_part);

/* Clears the nodes that Nodes and OwnNodes keep the job part off for good. */
extern void host_mask_fixed(const cop_job_part_t *job_part,
			    const part_record_t *part_ptr, bitstr_t *nodes);

/* Clears the nodes that are held for other jobs. */
extern void host_mask_holds(const cop_job_t *job, bitstr_t *nodes);

/*
 * Adds to tiers the parts of the selection's nodes to try in turn, each a new
 * bitmap: reserved nodes; then a claim's, own, shared and others' nodes, each
 * by NodeGroups.
 */
extern void host_mask_tiers(const cop_selection_t *selection,
			    const cop_job_t *job,
			    const cop_job_part_t *job_part, cop_vec_t *tiers);

/* Adds the nodes of the job part's NodeGroups that could ever hold the job. */
extern void host_mask_groups(const cop_selection_t *selection,
			     const cop_job_part_t *job_part, cop_vec_t *groups);

/* For cop_vec_free() */
extern void host_free_bitmap(void *bitmap);

#endif
