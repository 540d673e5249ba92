/* controller.c - what a live slurmctld has spent and done */
#include "testsuite/bench/controller.h"

#include <err.h>
#include <errno.h>
#include <fnmatch.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "src/plugins/compat/client.h"

/* libslurm exports it, and its header leaves it out. */
extern void slurm_free_stats_response_msg(stats_info_response_msg_t *msg);

static pid_t controller;
static clockid_t cpu_clock;

extern void controller_watch(pid_t pid)
{
	controller = pid;
	if (clock_getcpuclockid(pid, &cpu_clock))
		errx(EXIT_FAILURE, "there is no process %d", pid);
}

extern double controller_time(void)
{
	struct timespec now;

	if (clock_gettime(cpu_clock, &now))
		errx(EXIT_FAILURE, "slurmctld is gone");
	return ((double) now.tv_sec * 1e3) + ((double) now.tv_nsec / 1e6);
}

static bool _read_line(const char *folder, const char *name, char *line,
		       int size)
{
	char path[128];
	FILE *file;
	bool read;

	snprintf(path, sizeof(path), "%s/%s", folder, name);
	if (!(file = fopen(path, "r")))
		return false;
	read = fgets(line, size, file);
	line[read ? strcspn(line, "\n") : 0] = '\0';
	fclose(file);
	return read;
}

extern double controller_thread_time(const char *pattern)
{
	char line[128];
	double time = 0;
	glob_t found;

	snprintf(line, sizeof(line), "/proc/%d/task/*", controller);
	if (glob(line, 0, NULL, &found))
		errx(EXIT_FAILURE, "slurmctld is gone");
	for (size_t i = 0; i < found.gl_pathc; i++)
		if (_read_line(found.gl_pathv[i], "comm", line, sizeof(line)) &&
		    !fnmatch(pattern, line, 0) &&
		    _read_line(found.gl_pathv[i], "schedstat", line,
			       sizeof(line)))
			time += strtod(line, NULL) / 1e6;
	globfree(&found);
	return time;
}

extern double controller_peak_megabytes(void)
{
	static const char key[] = "VmHWM:";
	double kilobytes = 0;
	char line[128];
	FILE *file;

	snprintf(line, sizeof(line), "/proc/%d/status", controller);
	if (!(file = fopen(line, "r")))
		errx(EXIT_FAILURE, "slurmctld is gone");
	while (fgets(line, sizeof(line), file))
		if (!strncmp(line, key, strlen(key)))
			kilobytes = strtod(line + strlen(key), NULL);
	fclose(file);
	return kilobytes / 1024;
}

extern controller_counts_t controller_counts(void)
{
	stats_info_request_msg_t request = { .command_id = STAT_COMMAND_GET };
	stats_info_response_msg_t *stats;
	controller_counts_t counts;

	if (slurm_get_statistics(&stats, &request) != SLURM_SUCCESS)
		errx(EXIT_FAILURE, "statistics: %s", slurm_strerror(errno));
	counts = (controller_counts_t){
		.submitted = stats->jobs_submitted,
		.started = stats->jobs_started,
		.cancelled = stats->jobs_canceled,
		.passes = stats->schedule_cycle_counter,
		.cycles = stats->bf_cycle_counter,
		.depth = stats->bf_last_depth_try,
	};
	slurm_free_stats_response_msg(stats);
	return counts;
}

extern void controller_open_partition(char *nodes)
{
	update_part_msg_t update;

	slurm_init_part_desc_msg(&update);
	update.name = "main";
	update.nodes = nodes;
	update.state_up = PARTITION_UP;
	if (slurm_update_partition(&update) != SLURM_SUCCESS)
		errx(EXIT_FAILURE, "partition: %s", slurm_strerror(errno));
}
