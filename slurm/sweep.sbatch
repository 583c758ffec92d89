#!/bin/bash
# A scaling sweep within one job, a point at a time. Ask for the nodes of the widest point:
#   sbatch -p PARTITION -A ACCOUNT --nodes=8 slurm/sweep.sbatch gbdt --rows 100M --nodes 1,2,4,8
#SBATCH --job-name=shakedown-sweep
#SBATCH --nodes=2 --time=2:00:00
#SBATCH --exclusive --mem=0           # whole nodes: a neighbour would be measured too
#SBATCH --signal=B:USR1@120           # to the sweep, which passes it on and starts no more
#SBATCH --output=outputs/%x-%j.log --open-mode=append
set -eu
source slurm/launch.sh
(($# > 0)) || set -- gbdt --nodes "1,$SLURM_JOB_NUM_NODES"
exec "${shakedown[@]}" sweep --launcher slurm "${results[@]}" "$@"
