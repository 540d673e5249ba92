/* file.c - replace a file so that a crash leaves the old one or the new */
#include "src/common/util/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "src/common/util/memory.h"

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
static void _sync_folder(const char *folder)
{
	int fd = open(folder, O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		return;
	fsync(fd);
	close(fd);
}

extern int cop_file_replace(const char *folder, const char *name,
			    const char *text)
{
	char *path = cop_format("%s/%s", folder, name);
	char *fresh = cop_format("%s.new", path);
	int fault = _write(fresh, text) || rename(fresh, path) ? errno : 0;

	if (fault)
		unlink(fresh);
	else
		_sync_folder(folder);
	free(path);
	free(fresh);
	errno = fault;
	return fault ? -1 : 0;
}
