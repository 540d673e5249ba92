# shellcheck shell=bash
# promtool, which judges the metrics and the alert rules. Debian 12 has it only
# in the package of the server, which would start and listen. So the package is
# unpacked into the cache, not installed. Needs packages.sh and cache.sh.

# _unpack_promtool DIR
_unpack_promtool() {
	local package=promtool
	! grep -qsx 'VERSION_ID="12"' /etc/os-release || package=prometheus
	rm -rf "$1/download"
	mkdir -p "$1/download"
	cd "$1/download" || return
	apt-get download "$package" ||
		{ apt-get update && apt-get download "$package"; }
	dpkg-deb --fsys-tarfile ./*.deb | tar -x ./usr/bin/promtool
	mv usr/bin/promtool "$1"
	rm -rf "$1/download"
}

# Puts it in PATH.
require_promtool() {
	local dir
	dir=$(cache_dir)/promtool
	PATH=$PATH:$dir
	! command -v promtool >/dev/null || return 0
	is_supported_debian ||
		die "the tests need promtool, of Prometheus, in PATH"
	(
		lock "$dir.lock" "Waiting for another checkout's promtool"
		[ -x "$dir/promtool" ] ||
			step "Unpacking promtool" "$TOP/build/promtool.log" \
				_unpack_promtool "$dir"
	)
}
