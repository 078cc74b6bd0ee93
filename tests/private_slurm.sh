#!/bin/bash
# Runs a one-node SLURM from the current folder until standard input closes. It is unauthenticated,
# so start it in new network, mount, host-name and process namespaces, as tests/test_slurm.py does.
set -eu
ip link set lo up
ip address add 127.0.0.2/8 dev lo # with 127.0.0.1 alone, getaddrinfo finds no address
hostname localhost
mount -t tmpfs none /dev/shm

mkdir state spool
cat >"$SLURM_CONF" <<CONF
ClusterName=private
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=$(id -un)
SlurmdUser=$(id -un)
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
AuthType=auth/none
CredType=cred/none
KillWait=5
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
StateSaveLocation=$PWD/state
SlurmdSpoolDir=$PWD/spool
SlurmctldPidFile=$PWD/slurmctld.pid
SlurmdPidFile=$PWD/slurmd.pid
NodeName=localhost NodeAddr=127.0.0.1 CPUs=64 RealMemory=64000
PartitionName=all Nodes=ALL Default=YES
CONF
slurmctld -D &
slurmd -D &
echo started >started
# This is the namespace's first process, so everything in it ends when this does.
read -r _
