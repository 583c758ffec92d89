# shellcheck shell=bash
# Sourced by the batch scripts, which are submitted from the top of the checkout.

shakedown=("${SHAKEDOWN_PROGRAM:-build/shakedown}")

# Every job and every element of an array has its own file, and a requeued one continues it.
results=(${SLURM_RESTART_COUNT:+--resume} --output "outputs/$SLURM_JOB_NAME-$SLURM_JOB_ID.h5")

# launch ARGUMENT...: becomes `shakedown run ARGUMENT...`, with a rank for each GPU or else for each
# node. sbatch's --ntasks, --ntasks-per-node and --cpus-per-task take the place of these choices.
launch() {
  local nodes=$SLURM_JOB_NUM_NODES gpus=${SLURM_GPUS_ON_NODE:-0} ranks per_node cpus step
  ranks=${SLURM_NTASKS:-$((nodes * ${SLURM_NTASKS_PER_NODE:-$((gpus > 0 ? gpus : 1))}))}
  per_node=$(((ranks + nodes - 1) / nodes))
  # Of the smallest node, from a list such as 72(x2),36.
  cpus=$(tr , '\n' <<<"$SLURM_JOB_CPUS_PER_NODE" | cut -d '(' -f 1 | sort -n | head -n 1)

  # Without PMIx, Open MPI's ranks do not find each other. Some versions of srun do not inherit
  # --cpus-per-task, and then give each rank one CPU. It does inherit sbatch's --export=NONE, and
  # the ranks would then have no PATH and no modules.
  step=(--mpi="${SLURM_MPI_TYPE:-pmix}" --kill-on-bad-exit=1 --export=ALL --ntasks="$ranks"
    --ntasks-per-node="$per_node" --cpus-per-task="${SLURM_CPUS_PER_TASK:-$((cpus / per_node))}")
  # For each node and not for each task: ranks that cannot see each other's GPUs lose NVLink.
  if ((gpus > 0)); then step+=(--gpus-per-node="$gpus"); fi
  exec srun "${step[@]}" "${shakedown[@]}" run "${results[@]}" "$@"
}
