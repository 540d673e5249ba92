/* tickets.h - the command's questions, from their arrival to their answers */
#ifndef COP_HOST_TICKETS_H
#define COP_HOST_TICKETS_H

#include "src/plugins/host/host.h"

/* Needs no lock. Answers a question, if one is due. */
extern void host_serve_ticket(void);

#endif
