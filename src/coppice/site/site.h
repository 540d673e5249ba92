/* site.h - a cluster as its slurm.conf and topology describe it */
#ifndef COP_SITE_H
#define COP_SITE_H

#include "src/common/place/fabric.h"
#include "src/common/util/map.h"
#include "src/common/util/vec.h"
#include "src/sim/conf.h"

/* Files past these limits are refused. */
#define COP_SITE_MAX_NODES 65536 /* as in Slurm; also of switches */
#define COP_SITE_MAX_PARTITIONS 4096
#define COP_SITE_MAX_BYTES (16 << 20) /* of all files together */
#define COP_SITE_MAX_FILES 10000
#define COP_SITE_MAX_DEPTH 16 /* of Include, and of YAML */
#define COP_SITE_MAX_NAMES (4 << 20) /* in all lists of nodes together */

typedef struct {
	cop_sim_node_t *nodes; /* in the order in which Slurm numbers them */
	uint32_t node_count;
	cop_sim_partition_t *partitions;
	size_t partition_count;
	const char *default_partition; /* NULL if there is none */
	const char *licenses; /* matlab:2,ansys:1; or NULL */
	cop_fabric_t *fabric; /* NULL without a switch tree */
	cop_sim_conf_t conf;

	bool counts_memory; /* SelectTypeParameters has a CR_..._Memory */
	bool whole_nodes; /* select/linear: no two jobs share a node */
	bool no_requeue; /* JobRequeue=0 */

	/* char: sentences on what the files have and a replay does not model */
	cop_vec_t notes;
	cop_map_t strings; /* owns all text that is not said to be owned */
} cop_site_t;

/*
 * Reads slurm.conf with its Includes, and the topology beside it.
 * RET the site, or NULL with *error set to a new string: "FILE:LINE: cause"
 */
extern cop_site_t *cop_site_read(const char *path, char **error);

/* RET a site of equal nodes n1, n2 and so on, in the one partition "main" */
extern cop_site_t *cop_site_create(uint32_t node_count, int cpus);

/* Accepts NULL. */
extern void cop_site_destroy(cop_site_t *site);

#endif
