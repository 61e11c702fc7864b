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

%files
%license LICENSE
%doc README.md docs
%{_bindir}/%{name}
%{_libexecdir}/%{name}/
%{_includedir}/gputop_qos_gate.h
%{_datadir}/%{name}/
%{_datadir}/bash-completion/completions/%{name}
%{_mandir}/man?/%{name}*
%{_prefix}/lib/systemd/system/%{name}.service
