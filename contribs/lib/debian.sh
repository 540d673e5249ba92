# shellcheck shell=bash
# Gets things from Debian's archive, through the mirror that this machine's apt
# uses. Needs common.sh.

DEBIAN_KEYRING=/usr/share/keyrings/debian-archive-keyring.gpg

# _mirror_of APT-OPTION...
_mirror_of() {
	# shellcheck disable=SC2016 # apt expands the fields itself
	apt-get indextargets \
		--format '$(REPO_URI) $(RELEASE) $(COMPONENT)' "$@" |
		awk '$2 ~ /^(bookworm|trixie|(old)*stable)$/ && $3 == "main" &&
			!found++ { print $1 }'
}

# Only after an update does apt know which of its sources are Debian's own.
debian_mirror() {
	_mirror_of 'Label: Debian' | grep . ||
		_mirror_of --no-release-info | grep . ||
		die "apt has no Debian mirror"
}

# fetch_debian_slurm RELEASE DIR: unpacks Debian 13's source as DIR/source.
# Private lists and state leave the machine's own apt settings as they are.
fetch_debian_slurm() {
	local release=$1 dir=$2 apt=$2/apt mirror options version
	mirror=$(debian_mirror)
	rm -rf "$apt" "$dir/source"
	mkdir -p "$apt/lists/partial" "$apt/cache" "$apt/parts"
	echo "deb-src [signed-by=$DEBIAN_KEYRING] $mirror trixie main" \
		>"$apt/sources.list"
	options=(-o "Dir::Etc::sourcelist=$apt/sources.list"
		-o "Dir::Etc::sourceparts=$apt/parts"
		-o "Dir::State::lists=$apt/lists" -o "Dir::Cache=$apt/cache")
	apt-get "${options[@]}" --error-on=any update
	version=$(apt-cache "${options[@]}" showsrc slurm-wlm |
		awk -v want="$release-" '$1 == "Version:" &&
			index($2, want) == 1 { last = $2 } END { print last }')
	[ -n "$version" ] || die "Debian 13 does not have Slurm $release"
	(cd "$apt" &&
		apt-get "${options[@]}" source \
		--download-only "slurm-wlm=$version")
	dpkg-source -x "$apt"/slurm-wlm_*.dsc "$dir/source"
	rm -rf "$apt"
}
