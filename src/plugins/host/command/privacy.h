/* privacy.h - what PrivateData hides from the user who asks */
#ifndef COP_HOST_PRIVACY_H
#define COP_HOST_PRIVACY_H

#include "src/plugins/host/host.h"

/* As sinfo is refused where either is private */
#define HOST_PRIVATE_POOLS (PRIVATE_DATA_PARTITIONS | PRIVATE_DATA_NODES)

/* RET the bits of PrivateData that bind the user */
static inline uint16_t host_private_data(uid_t uid)
{
	if (!slurm_conf.private_data || validate_operator(uid))
		return 0;
	return slurm_conf.private_data;
}

#endif
