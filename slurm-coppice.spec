# The build needs a configured source tree of the Slurm that is installed:
#
#   rpmbuild -ta slurm-coppice-VERSION.tar.gz --define 'slurm_source DIR'
#
# slurm_build and slurm_prefix are for configure's options of those names. Each
# of the three defaults to its variable in build/env, where that has been read.
# contribs/package/rpm does it all from Slurm's tarball or source RPM.

%{!?slurm_source:%global slurm_source %{getenv:SLURM_SOURCE_DIR}%{nil}}
%{!?slurm_build:%global slurm_build %{getenv:SLURM_BUILD_DIR}%{nil}}
%{!?slurm_prefix:%global slurm_prefix %{getenv:SLURM_PREFIX}%{nil}}

# Without a source tree this is 0, and configure says what to do.
%global slurm_version %(awk '/^ *(Major|Minor|Micro):/ { print $NF }' \\\
    '%{slurm_source}/META' 2>/dev/null | paste -s -d . | grep . || echo 0)

# Plugins are no libraries for others, and Slurm's come with the pinned package.
%global __provides_exclude_from ^%{_libdir}/%{name}/
%global __requires_exclude ^(libcoppice_host|select_cons_tres|topology_.*)[.]so

# Link-time optimization could undo the lazy binding that the plugins need.
%global _lto_cflags %{nil}

%{!?_unitdir:%global _unitdir /usr/lib/systemd/system}

Name:           slurm-coppice
Version:        0.1.0
Release:        1.slurm%{slurm_version}%{?dist}
Summary:        Queues with guaranteed shares, and tight placement, for Slurm
License:        GPL-2.0-or-later
Source0:        %{name}-%{version}.tar.gz

BuildRequires:  gcc
BuildRequires:  make
BuildRequires:  pkgconfig(json-c)
BuildRequires:  pkgconfig(libxml-2.0)
BuildRequires:  pkgconfig(yaml-0.1)
BuildRequires:  pkgconfig(smartcols)
BuildRequires:  scdoc
BuildRequires:  slurm-devel = %{slurm_version}

# slurmctld's records change even between micro releases.
Requires:       slurm%{?_isa} = %{slurm_version}

%description
Coppice gives a Slurm cluster queues that own a share of it. A queue may borrow
whatever is idle, and gives it back when the owner needs it, at the least cost
in lost work. Jobs land on the tightest part of the network.

%prep
%setup -q

%build
%configure --docdir=%{_docdir}/%{name} --disable-silent-rules \
    --with-slurm-source='%{slurm_source}' \
    --with-slurm-build='%{slurm_build}' \
    --with-slurm-prefix='%{slurm_prefix}'
%make_build

%install
# Lets check-rpaths pass $ORIGIN at the end of a run path, where link.mk needs it.
export QA_RPATHS=0x0008
%make_install unitdir=%{_unitdir}

%files
%license COPYING
%{_bindir}/coppice
%{_libdir}/%{name}/
%{_datadir}/%{name}/
%{_datadir}/bash-completion/completions/coppice
%{_unitdir}/coppice-metrics.*
%{_docdir}/%{name}/
%{_mandir}/man?/coppice*

%changelog
* Fri Dec 25 2026 Coppice maintainers <maintainers@users.noreply.coppice.example> - 0.1.0-1
- First release
