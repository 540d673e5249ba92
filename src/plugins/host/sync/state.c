/* state.c - Coppice's files in StateSaveLocation */
#include "src/plugins/host/sync/state.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static int _write(const char *path, const char *text)
{
	struct stat status;
	FILE *file;
	bool failed;
	int fd;

	/* A FIFO of that name would never open. */
	if (!stat(path, &status) && S_ISFIFO(status.st_mode))
		unlink(path);
	fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
	if (fd < 0 || !(file = fdopen(fd, "w")))
		return -1;
	failed = fputs(text, file) < 0 || fflush(file) || fsync(fd);
	return fclose(file) || failed ? -1 : 0;
}

/* Some file systems cannot do this, and the file is in place either way. */
static void _sync_folder(void)
{
	int fd = open(slurm_conf.state_save_location, O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		return;
	fsync(fd);
	close(fd);
}

extern char *host_state_path(const char *name)
{
	return xstrdup_printf("%s/%s", slurm_conf.state_save_location, name);
}

extern int host_state_save(const char *name, const char *text)
{
	char *path = host_state_path(name);
	char *fresh = xstrdup_printf("%s.new", path);
	int fault = _write(fresh, text) || rename(fresh, path) ? errno : 0;

	if (fault)
		unlink(fresh);
	else
		_sync_folder();
	xfree(path);
	xfree(fresh);
	errno = fault;
	return fault ? -1 : 0;
}
