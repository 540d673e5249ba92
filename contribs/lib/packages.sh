# shellcheck shell=bash
# What must be installed. On Debian 12 and 13, root gets it installed; anyone
# else is told what is missing. Needs common.sh.
#
# A need reads DEBIAN-PACKAGE=KIND:NAME, where KIND says how to look for NAME:
# as a command (bin), a pkg-config module (pc), a header (h) or a Debian package
# (deb).

# shellcheck disable=SC2034 # the scripts choose among these lists
{
	NEEDS_BUILD=(gcc=bin:gcc libc6-dev=h:stdio.h make=bin:make
		autoconf=bin:autoreconf automake=bin:automake
		libtool=bin:libtoolize pkgconf=bin:pkg-config scdoc=bin:scdoc
		libjson-c-dev=pc:json-c libxml2-dev=pc:libxml-2.0
		libyaml-dev=pc:yaml-0.1
		libsmartcols-dev=pc:smartcols check=pc:check)
	NEEDS_SLURM=(dpkg-dev=bin:dpkg-source python3=bin:python3
		libmunge-dev=h:munge.h libmariadb-dev=bin:mariadb_config
		liblua5.3-dev=pc:lua5.3)
	NEEDS_SANDBOX=(munge=bin:munged iproute2=bin:ip util-linux=bin:unshare
		mount=bin:mount hostname=bin:hostname procps=bin:ps
		jq=bin:jq)
	NEEDS_TEST=(bats=bin:bats python3=bin:python3 binutils=bin:readelf
		mariadb-server-core=bin:mariadbd bsdutils=bin:script
		mariadb-client-core=bin:my_print_defaults
		groff-base=bin:groff git=bin:git rpm=bin:rpmbuild
		rpmlint=bin:rpmlint cpio=bin:cpio bzip2=bin:bzip2
		chromium=bin:chromium)
	NEEDS_DEB=(debhelper=bin:dh dpkg-dev=bin:dpkg-buildpackage
		build-essential=deb:build-essential
		python3=bin:python3 libslurm-dev=h:slurm/slurm.h
		slurm-wlm-basic-plugins=deb:slurm-wlm-basic-plugins)
	NEEDS_LINT=(clang-format=bin:clang-format clang-tidy=bin:clang-tidy
		shellcheck=bin:shellcheck mypy=bin:mypy git=bin:git)
}

_is_met() {
	local name=${1#*:} PATH=$PATH:/usr/sbin:/sbin
	case ${1#*=} in
	bin:*) command -v "$name" ;;
	pc:*) pkg-config --exists "$name" ;;
	h:*) gcc -E - <<<"#include <$name>" ;;
	deb:*) dpkg-query -W -f '${db:Status-Status}' "$name" |
		grep -x installed ;;
	esac &>/dev/null
}

_unmet() {
	local need
	for need; do
		_is_met "$need" || echo "$need"
	done
}

is_supported_debian() {
	grep -qsx 'ID=debian' /etc/os-release &&
		grep -qsxE 'VERSION_ID="(12|13)"' /etc/os-release
}

_apt_install() {
	local apt=(apt-get -o DPkg::Lock::Timeout=600)
	export DEBIAN_FRONTEND=noninteractive
	# An installation that was cut short blocks all others.
	[ -z "$(ls /var/lib/dpkg/updates)" ] || dpkg --configure -a
	"${apt[@]}" update
	"${apt[@]}" install -y --no-install-recommends "$@"
}

# report_missing NEED...
report_missing() {
	local need
	_unmet "$@" | while read -r need; do
		say "Missing: ${need#*:} (Debian's package ${need%%=*})"
	done
}

# require_packages NEED...
require_packages() {
	local missing
	mapfile -t missing < <(_unmet "$@")
	[ "${#missing[@]}" -gt 0 ] || return 0
	if ! is_supported_debian; then
		report_missing "${missing[@]}"
		die "packages are installed only on Debian 12 and 13;" \
			"install these yourself, then run this again"
	elif [ "$EUID" -ne 0 ]; then
		report_missing "${missing[@]}"
		die "installing them takes root; first run" \
			$'\n' " sudo apt-get install ${missing[*]%%=*}"
	fi
	mkdir -p "$TOP/build"
	step "Installing ${missing[*]%%=*}" "$TOP/build/packages.log" \
		_apt_install "${missing[@]%%=*}"
	mapfile -t missing < <(_unmet "$@")
	[ "${#missing[@]}" -gt 0 ] || return 0
	report_missing "${missing[@]}"
	die "their packages are installed but damaged; reinstall them"
}
