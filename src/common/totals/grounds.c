/* grounds.c - the grounds by which preemptions are counted */
#include "src/common/totals/grounds.h"

#include <string.h>

const char *const cop_counted_grounds[COP_COUNTED_GROUNDS] = {
	"other",      "guarantee", "own-nodes",	    "express",	  "balance",
	"soft-limit", "idle",	   "own-borrowing", "user-share", "priority",
};

extern int cop_counted_grounds_find(const char *word)
{
	for (int i = 0; word && i < COP_COUNTED_GROUNDS; i++)
		if (!strcmp(word, cop_counted_grounds[i]))
			return i;
	return 0;
}
