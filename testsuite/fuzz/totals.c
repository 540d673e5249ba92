/* totals.c - libFuzzer target: a file of the stored totals */
#include <stdlib.h>
#include <string.h>

#include "src/common/totals/format.h"
#include "src/common/totals/summary.h"
#include "src/common/util/memory.h"

extern int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void _sum_up(const cop_totals_t *totals)
{
	cop_scope_t scope = { .start = totals->start,
			      .end = totals->start + COP_DAY,
			      .series = true };
	cop_summary_t *summary = cop_summary_create(&scope, COP_HOUR);

	cop_summary_add(summary, totals);
	cop_summary_destroy(summary);
}

/* The input is what lies between the first line and the checksum. */
extern int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *body = cop_format(COP_TALLY_HEADER "%.*s", (int) size,
				(const char *) data);
	char *text = cop_format("%s" COP_TALLY_LAST_LINE, body,
				cop_tally_checksum(body, strlen(body)));
	cop_tally_t *tally = cop_tally_parse(text, strlen(text), NULL);

	if (tally) {
		_sum_up(tally->totals);
		free(cop_tally_format(tally));
	}
	cop_tally_destroy(tally);
	free(text);
	free(body);
	return 0;
}
