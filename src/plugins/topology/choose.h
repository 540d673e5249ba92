/* choose.h - answer cons_tres's request for nodes with cop_place() */
#ifndef COP_TOPOLOGY_CHOOSE_H
#define COP_TOPOLOGY_CHOOSE_H

#include "src/plugins/compat/tree.h"
#include "src/plugins/topology/hooks.h"

typedef struct cop_chooser cop_chooser_t;

/* Takes over the fabric. Caller frees with cop_chooser_destroy(). */
extern cop_chooser_t *cop_chooser_create(cop_fabric_t *fabric, bool dragonfly);

/* Accepts NULL. */
extern void cop_chooser_destroy(cop_chooser_t *chooser);

/*
 * Does the work of topology_p_eval_nodes(). Like topology/tree, it changes only
 * the job's wait for switches and its GRES counts.
 * RET SLURM_SUCCESS or an error code
 */
extern int cop_choose(cop_chooser_t *chooser, topology_eval_t *eval,
		      bool first_pass_only, cop_company_t company);

/* Lends the chooser's placer, for use between calls of cop_choose(). */
extern cop_placing_t cop_chooser_placing(const cop_chooser_t *chooser);

#endif
