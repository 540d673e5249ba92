/* format.h - a tally as text, in the format that coppice-plugins(8) states */
#ifndef COP_TOTALS_FORMAT_H
#define COP_TOTALS_FORMAT_H

#include "src/common/totals/tally.h"
#include "src/common/util/error.h"

#define COP_TALLY_HEADER "coppice-totals 2\n"
#define COP_TALLY_OLD_HEADER "coppice-totals 1\n" /* read as the other is */
#define COP_TALLY_LAST_LINE "end %08x\n"

/* By cop_total_t */
#define COP_TOTAL_LETTERS "gublxicfdjpnwm"

/* RET the checksum that the last line has of the text before it */
extern uint32_t cop_tally_checksum(const char *text, size_t size);

/* RET a new string */
extern char *cop_tally_format(const cop_tally_t *tally);

/*
 * IN text - size bytes and a NUL, which are overwritten
 * RET a new tally, or NULL with err set: "line 7 cannot be read"
 */
extern cop_tally_t *cop_tally_parse(char *text, size_t size, cop_error_t *err);

#endif
