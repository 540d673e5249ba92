/* reroute.h - sort jobs anew for coppice reroute */
#ifndef COP_HOST_REROUTE_H
#define COP_HOST_REROUTE_H

#include "src/common/report/json.h"
#include "src/common/report/question.h"
#include "src/plugins/host/host.h"

/*
 * Sorts the jobs that one hold of the locks has time for, by rising id. Writes
 * "moved", "stranded" and "examined", and "after" if jobs are left.
 * RET 0, or -1 with err set
 */
extern int host_reroute(const cop_question_t *question, uid_t uid,
			json_object *document, cop_error_t *err);

#endif
