# The RPM package. `make rpm` builds it, and defines source_version.
Name:           gputop-qos
Version:        %{source_version}
Release:        1%{?dist}
Summary:        Console that holds offline AMD GPU jobs for an online service
License:        MIT
Source0:        %{name}-%{version}.tar.gz
BuildRequires:  gcc make json-c-devel libcurl-devel libdrm-devel libmicrohttpd-devel
BuildRequires:  libmnl-devel ncurses-devel rdma-core-devel
# Its c++filt demangles the names of kernels.
Recommends:     binutils

%description
Shows the processes and queues of AMD's compute driver, RDMA queue pairs and
the latency of an inference service. One key, a script or a governor takes an
offline job's queues off the GPU and puts them back.

%global paths PREFIX=%{_prefix} LIBEXECDIR=%{_libexecdir}/%{name}

%prep
%setup -q

%build
%{?set_build_flags}
%make_build %{paths}

%install
%make_install %{paths}

# The governor acts on jobs, so starting it is the operator's decision. The scripts call systemctl
# themselves, because rpm outside Fedora and RHEL lacks the systemd macros.
%post
if [ -d /run/systemd/system ]; then
    systemctl daemon-reload || :
fi

# A removal stops the governor and ends every hold, since `resume` is about to go.
%preun
if [ "$1" -eq 0 ]; then
    systemctl --no-reload disable %{name}.service >/dev/null 2>&1 || :
    if [ -d /run/systemd/system ]; then
        systemctl stop %{name}.service || :
    fi
    if [ -d /run/gputop-qos-control ]; then
        %{_bindir}/%{name} resume --all || :
    fi
fi

%postun
if [ -d /run/systemd/system ]; then
    systemctl daemon-reload || :
fi

# An upgrade restarts a governor that runs. Unlike %%postun, this is the new package's script, so it
# also runs in an upgrade from a package that had none.
%posttrans
if [ -d /run/systemd/system ]; then
    systemctl try-restart %{name}.service || :
fi

%files
%license LICENSE
%doc %{_datadir}/doc/%{name}/
%{_bindir}/%{name}
%{_libexecdir}/%{name}/
%{_includedir}/gputop_qos_gate.h
%{_datadir}/%{name}/
%{_datadir}/bash-completion/completions/%{name}
%{_mandir}/man?/%{name}*
%{_prefix}/lib/systemd/system/%{name}.service
