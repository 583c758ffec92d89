#!/bin/bash
# A benchmark or suite on GPUs, by default `quick`, with one rank for each GPU of each node:
#   sbatch -p PARTITION -A ACCOUNT --nodes=4 slurm/gpu.sbatch gbdt --rows 100M
#SBATCH --job-name=shakedown-gpu
#SBATCH --nodes=1 --time=1:00:00
#SBATCH --gpus-per-node=1             # at least: with --exclusive the job gets them all
#SBATCH --exclusive --mem=0           # whole nodes: a neighbour would be measured too
#SBATCH --signal=USR1@120             # the ranks save and exit 4 before the time limit
#SBATCH --output=outputs/%x-%j.log --open-mode=append
set -eu
source slurm/launch.sh
launch "${@:-quick}" --device cuda    # so that a missing GPU is an error
