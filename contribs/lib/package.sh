# shellcheck shell=bash
# The steps that the scripts in contribs/package share. Needs common.sh.
#
# They work in the folder WORK, with Slurm's source in WORK/source.

# It stays, with its logs, if a step fails.
make_work_folder() {
	WORK=$(mktemp -d -t coppice-package.XXXXXX)
	trap '[ $? -eq 1 ] || rm -rf "$WORK"' EXIT
}

# configure_slurm_headers CONFIGURE-OPTION...
# Nothing of Slurm is compiled, so it needs no optional library, and only the
# Makefile that says where it is installed. Without debugging, its headers name
# no function that a Slurm may lack.
configure_slurm_headers() {
	cd "$WORK/source" || return
	CONFIG_FILES=Makefile CONFIG_COMMANDS='' ./configure --disable-debug \
		--disable-slurmrestd --disable-sview --disable-x11 \
		--without-munge "$@"
}

# Leaves this tree's tarball in WORK/dist.
make_tarball() {
	[ -e "$TOP/configure" ] || autoreconf --install "$TOP"
	mkdir "$WORK/dist"
	cd "$WORK/dist" || return
	"$TOP/configure" --with-slurm-source="$WORK/source"
	make dist
}

# deliver FILE...: into the current folder
deliver() {
	cp "$@" .
	printf '%s\n' "${@##*/}"
}
