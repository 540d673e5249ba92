/* pack.h - pack a job's GPUs where Slurm's own code would choose its nodes */
#ifndef COP_HOST_PACK_H
#define COP_HOST_PACK_H

#include "src/plugins/host/plan/question.h"

/*
 * Offers the selector only the nodes that packing prefers.
 * IN fitting - the nodes that may have room now
 * RET whether it has taken them
 */
extern bool host_pack_try(const host_question_t *question,
			  const cop_nodes_t *fitting);

#endif
