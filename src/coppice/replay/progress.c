/* progress.c - a bar on standard error, if that is a terminal */
#include "src/coppice/replay/progress.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "src/common/util/text.h"

#define CELLS 25
#define MAX_TITLE 40

static struct {
	char *title; /* NULL while no bar is shown */
	size_t done, total;
	int percent;
} bar;

extern void cop_progress_start(const char *title, size_t total)
{
	const char *slash = strrchr(title, '/');

	if (!isatty(STDERR_FILENO))
		return;
	bar.title = cop_printable(slash ? slash + 1 : title);
	bar.done = 0;
	bar.total = COP_MAX(total, 1);
	bar.percent = -1;
	cop_progress_add(0);
}

extern void cop_progress_add(size_t done)
{
	char cells[CELLS + 1] = { 0 };
	int percent;

	if (!bar.title)
		return;
	bar.done = COP_MIN(bar.done + done, bar.total);
	percent = (int) (100 * bar.done / bar.total);
	if (percent == bar.percent)
		return;
	bar.percent = percent;
	memset(cells, '#', percent * CELLS / 100);
	fprintf(stderr, "\r[%-*s] %3d%% %.*s", CELLS, cells, percent, MAX_TITLE,
		bar.title);
}

extern void cop_progress_end(void)
{
	if (bar.title)
		fprintf(stderr, "\r%*s\r", CELLS + MAX_TITLE + 8, "");
	free(bar.title);
	bar.title = NULL;
}
