#!/bin/bash
# Usage: two_hosts.sh ARGUMENT...
# Runs Open MPI's mpirun with two slots on each of hosta and hostb, which share the files and a
# virtual cable, but no memory. Start it in new network, mount, host-name and process namespaces.
set -eu
mount -t tmpfs none /run
mount -t tmpfs none /dev/shm
hostname hosta
ip netns add b
ip link add eth0 type veth peer name eth0 netns b
ip address add 10.77.0.1/24 dev eth0
ip -n b address add 10.77.0.2/24 dev eth0
for device in lo eth0; do
  ip link set "$device" up
  ip -n b link set "$device" up
done

cat >/run/login <<'LOGIN'
#!/bin/sh
shift
exec nsenter --net=/run/netns/b unshare --uts --mount \
  sh -c "hostname hostb; mount -t tmpfs none /dev/shm; $*"
LOGIN
chmod +x /run/login
export OMPI_MCA_plm_rsh_agent=/run/login OMPI_MCA_btl=self,vader,tcp
export OMPI_MCA_oob_tcp_if_include=eth0 OMPI_MCA_btl_tcp_if_include=eth0
export OMPI_MCA_btl_vader_single_copy_mechanism=none
mpirun --bind-to none --map-by node -H 10.77.0.1:2,10.77.0.2:2 "$@"
