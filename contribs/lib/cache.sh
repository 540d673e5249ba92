# shellcheck shell=bash
# The cache outside the checkout, which holds Slurm and the installed Coppice.
# Jobs run as other users, so it is not under a home folder.

cache_dir() {
	if [ -n "${COPPICE_CACHE:-}" ]; then
		realpath -m "$COPPICE_CACHE"
	elif [ "$EUID" -eq 0 ]; then
		echo /var/cache/coppice
	else
		echo "/var/tmp/coppice-$EUID"
	fi
}

# Each checkout installs into a folder of its own.
checkout_cache_dir() {
	echo "$(cache_dir)/checkouts/$(sha256sum <<<"$TOP" | cut -c 1-12)"
}

# require_public DIR ADVICE: every user must be able to reach DIR.
require_public() {
	local dir
	dir=$(realpath "$1")
	while [ "$dir" != / ]; do
		(($(stat -c 0%a "$dir") & 1)) ||
			die "jobs run as other users, who cannot enter $dir; $2"
		dir=$(dirname "$dir")
	done
}

_forget_deleted_checkouts() {
	local note
	find "$(cache_dir)/checkouts" -maxdepth 2 -name checkout -mtime +0 |
		while read -r note; do
			[ -d "$(<"$note")" ] || rm -rf "${note%/*}"
		done
}

cache_prepare() {
	local dir advice="set COPPICE_CACHE to another folder"
	dir=$(cache_dir)
	mkdir -p "$dir" 2>/dev/null || die "cannot create $dir; $advice"
	# Whoever owns the cache decides what we run.
	[ "$(stat -c %u "$dir")" -eq "$EUID" ] ||
		die "$dir belongs to another user; $advice"
	require_public "$dir" "$advice"
	mkdir -p "$(checkout_cache_dir)"
	echo "$TOP" >"$(checkout_cache_dir)/checkout"
	_forget_deleted_checkouts
}
