# shellcheck shell=bash
# What quickstart and check share: installing Debian's packages, counting cores and building.

root=$(dirname "$(dirname "$(realpath "${BASH_SOURCE[0]}")")")
# Conda and modules bring their own compilers, MPI and Python, which do not mix with Debian's.
export PATH=/usr/sbin:/usr/bin:/sbin:/bin:$PATH

say() {
  printf '== %s\n' "$*" >&2
}

fail() {
  printf '%s: %s\n' "${0##*/}" "$*" >&2
  exit 1
}

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

packages_for() {
  local IFS='|'
  grep -E "^($*) " "$root/tools/packages.txt" | cut -d ' ' -f 2- | tr ' ' '\n'
}

# Those of the packages on standard input that are neither installed nor provided by another.
missing() {
  local installed
  installed=$(dpkg-query -W -f '${db:Status-Status} ${Package} ${Provides}\n' |
    sed -n 's/^installed //p' | tr -s ', ' '\n')
  grep -vxFf <(echo "$installed") | sort -u || true
}

# Installs what is missing of the packages on standard input.
install_packages() {
  command -v apt-get >/dev/null || fail "this needs Debian or Ubuntu; see docs/install.md"
  local wanted
  mapfile -t wanted < <(missing)
  ((${#wanted[@]} > 0)) || return 0
  ((EUID == 0)) || command -v sudo >/dev/null ||
    fail "there is no sudo; as root, run: apt-get install ${wanted[*]}"
  say "Installing ${wanted[*]}"
  # One unreachable repository fails the update, although ours may have answered.
  as_root apt-get -qq update >&2 || true
  as_root env DEBIAN_FRONTEND=noninteractive NEEDRESTART_MODE=l apt-get -qq -o DPkg::Lock::Timeout=300 \
    install --no-install-recommends --no-remove "${wanted[@]}" >&2
}

# The physical cores that this process may run on: hyperthreads share their vector units.
allowed_cores() {
  local allowed
  allowed=$(sed -n 's/^Cpus_allowed_list:\s*//p' /proc/self/status)
  lscpu --parse=CPU,SOCKET,CORE | awk -F , -v allowed="$allowed" '
    BEGIN { ranges = split(allowed, range) }
    /^[0-9]/ {
      for (i = 1; i <= ranges; i++) {
        last = split(range[i], ends, "-")
        if ($1 >= ends[1] && $1 <= ends[last] && !seen[$2, $3]++) cores++
      }
    }
    END { print cores ? cores : 1 }'
}

# "QUOTA PERIOD" for each control group, of version 2 or 1, that may limit this process.
cpu_quotas() {
  local group folder
  group=/sys/fs/cgroup$(sed -n 's/^0:://p' /proc/self/cgroup)
  for folder in /sys/fs/cgroup/cpu "$group"; do
    while [[ $folder == /sys/fs/cgroup* ]]; do
      cat "$folder"/{cpu.max,cpu.cfs_quota_us,cpu.cfs_period_us} 2>/dev/null | xargs || true
      folder=${folder%/*}
    done
  done
}

core_count() {
  cpu_quotas | awk -v cores="$(allowed_cores)" '
    $1 ~ /^[0-9]+$/ && $1 / $2 < cores { cores = int(($1 + $2 - 1) / $2) }
    END { print cores }'
}

# configure FOLDER [OPTION]...; a folder that the user configured keeps its generator.
configure() {
  CMAKE_GENERATOR=Ninja cmake -S "$root" -B "$@" -DMPI_EXECUTABLE_SUFFIX=.openmpi \
    --log-level=WARNING >&2
}

# compile FOLDER [OPTION]...
compile() {
  cmake --build "$@" --parallel "$(core_count)" >&2
}
