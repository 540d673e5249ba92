/* host.c - stands in for the library that the plugins share */
#include <stdlib.h>

extern int not_for_export(int number)
{
	return number + 1;
}

/* Reads past the end of its memory if index is 1. */
extern int cop_skeleton_read(int index)
{
	/* Volatile hides the size from UBSan, which leaves this to ASan. */
	int *volatile items = calloc(1, sizeof(*items));
	int item = items ? items[index] : 0;

	free(items);
	return item;
}
