/* check.h - recount a ledger from its jobs and claims */
#ifndef COP_CHECK_H
#define COP_CHECK_H

#include "src/common/ledger/ledger.h"
#include "src/common/util/error.h"

/*
 * Shares no arithmetic with the code that keeps the ledger. It walks every job
 * and usage record, so it is for tests and for debugging.
 * RET 0, or -1 with err naming the first usage record, count or index that is
 * wrong
 */
extern int cop_ledger_check(const cop_ledger_t *ledger, cop_error_t *err);

#endif
