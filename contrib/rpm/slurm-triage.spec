# rpmbuild -tb slurm-triage-VERSION.tar.gz
# For a site's own Slurm, add --define 'slurm_prefix /opt/slurm'.

# No dependency on Slurm: a plugin that is out of date must not hold back Slurm's upgrade.
%global __provides_exclude_from ^%{_libdir}/slurm/
%global unitdir %{_prefix}/lib/systemd/system
%global helperdir %{_libexecdir}/%{name}
%global sampledir %{_datadir}/%{name}
%global completiondir %{_datadir}/bash-completion/completions

Name:           slurm-triage
Version:        0.2.0
Release:        1%{?dist}
Summary:        Tools for a Slurm controller that will not start and jobs that crash
License:        GPL-2.0-or-later
Source0:        %{name}-%{version}.tar.gz

BuildRequires:  clang gcc make munge-devel
BuildRequires:  binutils-devel
BuildRequires:  pkgconfig(json-c) pkgconfig(libbpf) pkgconfig(libdw) pkgconfig(libelf)
BuildRequires:  pkgconfig(libsquashfs1)
%if 0%{!?slurm_prefix:1}
BuildRequires:  (slurm-devel or slurm-devel-ohpc)
%endif

%description
slurm-statecheck checks and repairs the saved state of Slurm's controller.
crashlog.so records each crash in a job, and slurm-crashlog shows the records.

%package -n slurm-statecheck
Summary:        Check and repair the saved state of Slurm's controller
Recommends:     %{name}-doc

%description -n slurm-statecheck
Says what slurmctld will do with its saved state at the next start, and
repairs the records that would crash it or lose jobs. It can rehearse the
start with the installed slurmctld, sealed off. It comes with a
pre-start gate and a periodic health check, both off until turned on.
Install it on the controllers.

%package -n slurm-crashlog-plugin
Summary:        Record each crash in a Slurm job
Requires:       slurm-crashlog = %{version}-%{release}

%description -n slurm-crashlog-plugin
A SPANK plugin that records the signal, cause, backtrace and core of each
process that crashes in a job. It is off until plugstack.conf lists it. One
build serves every release of Slurm from 20.11 to 26.11.
Install it on the compute nodes, and on the login nodes for its srun options.

%package -n slurm-crashlog
Summary:        Show why a Slurm job crashed

%description -n slurm-crashlog
Lists, explains and sums up the records that slurm-crashlog-plugin keeps.
Install it wherever users or monitoring ask.

%package doc
Summary:        Manual of slurm-statecheck and slurm-crashlog
BuildArch:      noarch

%description doc
The runbook for a Slurm controller that will not start, the list of findings,
and the guides to upgrading Slurm and to reading a crash report.

%prep
%setup -q

%build
%configure --docdir=%{_docdir}/%{name} --with-slurm=%{?slurm_prefix}%{!?slurm_prefix:/usr}
%make_build

%install
%make_install

# `slurm-crashlog init-store` makes the group, whose id must be that of the shared store. From then
# on the reader must stay set-group-id across upgrades.
%post -n slurm-crashlog
if getent group slurm-crashlog >/dev/null; then
    chgrp slurm-crashlog %{helperdir}/crashlog-read && chmod 2755 %{helperdir}/crashlog-read
fi

%files -n slurm-statecheck
%license COPYING
%{_bindir}/slurm-statecheck
%{unitdir}/slurm-statecheck.*
%{completiondir}/slurm-statecheck
%{_mandir}/man8/slurm-statecheck.8*
%dir %{sampledir}
%{sampledir}/slurm-statecheck*

%files -n slurm-crashlog-plugin
%dir %{_libdir}/slurm
%{_libdir}/slurm/crashlog.so
%{unitdir}/slurm-crashlog-flush.*
%{helperdir}/crashlog-analyze
%{helperdir}/crashlog-bpf
%{helperdir}/crashlog-record
%{helperdir}/crashlog-relay
%{helperdir}/crashlog-watch
%{_mandir}/man8/crashlog.8*
%{sampledir}/crashlog-plugstack.conf
%{sampledir}/slurm-crashlog.nhc

%files -n slurm-crashlog
%license COPYING
%{_bindir}/slurm-crashlog
%{unitdir}/slurm-crashlog-prune.*
%dir %{helperdir}
%verify(not mode group) %{helperdir}/crashlog-read
%{completiondir}/slurm-crashlog
%{_mandir}/man1/slurm-crashlog.1*
%dir %{sampledir}
%{sampledir}/slurm-crashlog-mail
%{sampledir}/slurm-crashlog.rules.yml

%files doc
%license COPYING
%doc %{_docdir}/%{name}
