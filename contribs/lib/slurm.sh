# shellcheck shell=bash
# Builds Slurm from Debian 13's source package into the cache, once. Needs
# common.sh and cache.sh.

SLURM_RELEASE=24.11.5
DEBIAN_KEYRING=/usr/share/keyrings/debian-archive-keyring.gpg
SLURM_OPTIONS=(--enable-multiple-slurmd --disable-debug --disable-sview
	--disable-x11 --disable-slurmrestd --disable-static --without-hdf5
	--without-pmix --with-munge)

slurm_cache_dir() {
	echo "$(cache_dir)/slurm-$SLURM_RELEASE"
}

# _mirror_of APT-OPTION...
_mirror_of() {
	# shellcheck disable=SC2016 # apt expands the fields itself
	apt-get indextargets \
		--format '$(REPO_URI) $(RELEASE) $(COMPONENT)' "$@" |
		awk '$2 ~ /^(bookworm|trixie|(old)*stable)$/ && $3 == "main" &&
			!found++ { print $1 }'
}

# The mirror of Debian's main archive that this machine's apt uses. Only after
# an update does apt know which of its sources are Debian's own.
_debian_mirror() {
	_mirror_of 'Label: Debian' | grep . || _mirror_of --no-release-info
}

# Private lists and state leave the machine's own apt settings as they are.
_fetch_source() {
	local dir=$1 apt=$1/apt mirror options version
	mirror=$(_debian_mirror)
	[ -n "$mirror" ] || die "apt has no Debian mirror to get Slurm from"
	rm -rf "$apt" "$dir/source"
	mkdir -p "$apt/lists/partial" "$apt/cache" "$apt/parts"
	echo "deb-src [signed-by=$DEBIAN_KEYRING] $mirror trixie main" \
		>"$apt/sources.list"
	options=(-o "Dir::Etc::sourcelist=$apt/sources.list"
		-o "Dir::Etc::sourceparts=$apt/parts"
		-o "Dir::State::lists=$apt/lists" -o "Dir::Cache=$apt/cache")
	apt-get "${options[@]}" --error-on=any update
	version=$(apt-cache "${options[@]}" showsrc slurm-wlm |
		awk -v want="$SLURM_RELEASE-" '$1 == "Version:" &&
			index($2, want) == 1 { last = $2 } END { print last }')
	[ -n "$version" ] || die "Debian 13 no longer has Slurm $SLURM_RELEASE"
	(cd "$apt" &&
		apt-get "${options[@]}" source \
		--download-only "slurm-wlm=$version")
	dpkg-source -x "$apt"/slurm-wlm_*.dsc "$dir/source"
	rm -rf "$apt"
}

_configure_slurm() {
	rm -rf "$1/build" "$1/compile.started"
	mkdir "$1/build"
	cd "$1/build" || return
	"$1/source/configure" --prefix="$1/install" "${SLURM_OPTIONS[@]}"
}

# The top-level make also wants the man pages, whose tools we do without.
_compile_slurm() {
	local make=(make -C "$1/build/src" -j"$(nproc)")
	if [ -e "$1/compile.started" ]; then
		# A compiler that was killed may have left half a file.
		"${make[@]}" || "${make[@]}" clean
	fi
	touch "$1/compile.started"
	"${make[@]}"
	make -C "$1/build/src" install
	make -C "$1/build" install-pkgincludeHEADERS
}

# _once DIR NAME TITLE FUNCTION: a stamp marks a stage that ran to its end.
_once() {
	local dir=$1 name=$2 title=$3
	[ ! -e "$dir/$name.done" ] || return 0
	step "$title" "$dir/$name.log" "$4" "$dir"
	touch "$dir/$name.done"
}

slurm_is_built() {
	[ -e "$1/compile.done" ]
}

# slurm_build DIR: leaves DIR/source, DIR/build and DIR/install.
slurm_build() (
	local dir=$1
	mkdir -p "$dir"
	lock "$dir/lock" \
		"Waiting for another run that is building Slurm in $dir"
	_once "$dir" fetch "Fetching Slurm $SLURM_RELEASE" _fetch_source
	_once "$dir" configure "Configuring Slurm" _configure_slurm
	_once "$dir" compile "Compiling Slurm, once (5 minutes on 2 cores)" \
		_compile_slurm
)
