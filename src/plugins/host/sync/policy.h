/* policy.h - coppice.conf, and the copy that stands in when it fails */
#ifndef COP_HOST_POLICY_H
#define COP_HOST_POLICY_H

#include "src/plugins/host/host.h"

/* RET the policy in force, or NULL if that is none */
extern cop_policy_t *host_policy_load(void);

#endif
