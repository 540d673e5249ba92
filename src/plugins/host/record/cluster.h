/* cluster.h - Slurm's nodes, partitions, GRES and licences, for the core */
#ifndef COP_HOST_CLUSTER_H
#define COP_HOST_CLUSTER_H

#include "src/plugins/host/host.h"

/* Adds the cluster's GRES to what the policy names. */
extern void host_cluster_name_resources(cop_resources_t *resources);

/* Tells the ledger the nodes, partitions, reservations and licences. */
extern void host_cluster_read(void);

/*
 * Reads the cluster if a node or partition has been added, so that the ledger
 * has it before any job does.
 */
extern void host_cluster_catch_up(void);

/* Reads a partition's nodes and options again, if any has been updated. */
extern void host_partition_catch_up(cop_partition_t *partition);

/* Reads the cluster if nodes have been drained or resumed. Not in a pass. */
extern void host_cluster_watch(void);

/* RET true, once, when the kinds of node in a partition may have changed */
extern bool host_cluster_was_rewired(void);

/* Call it with NULL, then with each record: finds nodes stuck completing. */
extern void host_cluster_note_completing(const job_record_t *job_ptr);

/* RET the nodes that are stuck completing, borrowed */
extern bitstr_t *host_stuck_nodes(void);

extern void host_cluster_free(void);

/* Adds count of a GRES to tres: under its name, and under its type if any. */
extern void host_add_gres(cop_tres_t *tres, const gres_state_t *gres,
			  const char *type, double count);

/* Adds count of a GRES to tres, under its type alone. */
extern void host_add_gres_type(cop_tres_t *tres, const gres_state_t *gres,
			       const char *type, double count);

/* RET false if some node has that GRES as no_consume */
extern bool host_gres_is_consumed(const gres_state_t *gres);

/* RET what the node has of a job's GRES, or NULL */
extern const gres_node_state_t *host_node_gres(int node,
					       const gres_state_t *gres);

/* RET the resources of GPUs, and of the shards or MPS made from them */
extern cop_mask_t host_gpu_resources(void);
extern cop_mask_t host_gpu_parts(void);

/* RET the resources that --exclusive takes all of */
extern cop_mask_t host_exclusive_resources(void);

/* Adds to tres the policy's licences in a list such as "a:2,b". */
extern void host_add_licenses(cop_tres_t *tres, char *list);

/* RET the SelectTypeParameters that hold in the partition */
extern uint16_t host_select_type(const part_record_t *part_ptr);

#endif
