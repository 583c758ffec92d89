#!/usr/bin/env bash
# Two Slurm nodes, each with four CPUs and two make-believe GPUs, until standard input closes.
# It must be the first process of its own network, mount and PID namespaces. $1 is an empty folder.
set -eu
folder=$1
mkdir "$folder"/{state,n1,n2,tmp-n1,tmp-n2}
ip link set lo up
# getaddrinfo finds no IPv4 address on a machine that has only 127.0.0.1.
ip addr add 127.0.0.2/8 dev lo
echo "127.0.0.1 localhost $(hostname) n1 n2" >"$folder/hosts"
mount --bind "$folder/hosts" /etc/hosts

export SLURM_CONF=$folder/slurm.conf
cat >"$SLURM_CONF" <<END
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$folder/munge.socket
StateSaveLocation=$folder/state
SlurmdSpoolDir=$folder/%n
TmpFS=$folder/tmp-%n
SlurmctldPidFile=$folder/controller.pid
SlurmdPidFile=$folder/%n.pid
SlurmctldLogFile=$folder/controller.log
SlurmdLogFile=$folder/%n.log
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1,sched_min_interval=0
EnforcePartLimits=ALL
GresTypes=gpu
MailProg=/bin/true
NodeName=n1 NodeAddr=127.0.0.1 Port=16821 CPUs=4 Gres=gpu:2
NodeName=n2 NodeAddr=127.0.0.1 Port=16822 CPUs=4 Gres=gpu:2
PartitionName=test Nodes=n[1-2] Default=YES State=UP
END
for gpu in 0 1; do mknod "$folder/gpu$gpu" c 1 3; done # Slurm wants devices; these are /dev/null
echo "Name=gpu File=$folder/gpu[0-1]" >"$folder/gres.conf"

mungekey --create --keyfile="$folder/munge.key"
munged --force --key-file="$folder/munge.key" --socket="$folder/munge.socket" \
  --pid-file="$folder/munge.pid" --log-file="$folder/munge.log" --seed-file="$folder/munge.seed"
slurmctld -c
for node in n1 n2; do unshare --uts sh -c "hostname $node; slurmd -N $node"; done
until [[ $(sinfo --noheader --states=idle --format=%D) == 2 ]]; do
  ((SECONDS < 60)) || exit 1
  sleep 0.1
done
echo ready
read -r || true
