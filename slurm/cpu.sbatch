#!/bin/bash
# A benchmark or suite on CPUs, by default `quick`, with one rank and all cores on each node:
#   sbatch -p PARTITION -A ACCOUNT --nodes=4 slurm/cpu.sbatch gbdt --rows 100M
#SBATCH --job-name=shakedown-cpu
#SBATCH --nodes=1 --time=1:00:00
#SBATCH --exclusive --mem=0           # whole nodes: a neighbour would be measured too
#SBATCH --signal=USR1@120             # the ranks save and exit 4 before the time limit
#SBATCH --output=outputs/%x-%j.log --open-mode=append
set -eu
source slurm/launch.sh
shakedown=(env CUDA_VISIBLE_DEVICES= "${shakedown[@]}")   # a whole node may come with GPUs
SLURM_GPUS_ON_NODE=0 launch "${@:-quick}"
