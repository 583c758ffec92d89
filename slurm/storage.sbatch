#!/bin/bash
# How many accelerators the storage feeds. Without --data-dir, it is that of outputs/:
#   sbatch -p PARTITION -A ACCOUNT --nodes=8 slurm/storage.sbatch --data-dir /scratch/me/data \
#     --workload resnet50 --files rule --accelerators max
#SBATCH --job-name=shakedown-storage
#SBATCH --nodes=1 --time=4:00:00
#SBATCH --exclusive --mem=0           # whole nodes: a neighbour would be measured too
#SBATCH --signal=USR1@120             # the ranks save and exit 4 before the time limit
#SBATCH --output=outputs/%x-%j.log --open-mode=append
set -eu
source slurm/launch.sh
launch storage "$@"
