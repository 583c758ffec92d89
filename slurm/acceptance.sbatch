#!/bin/bash
# Accepts or rejects the nodes, with their GPUs if they have any. Ask for all that are to be judged:
#   sbatch -p PARTITION -A ACCOUNT --nodes=64 slurm/acceptance.sbatch --baseline floors.toml
#SBATCH --job-name=shakedown-acceptance
#SBATCH --nodes=2-4 --time=1:00:00
#SBATCH --exclusive --mem=0           # whole nodes: a neighbour would be measured too
#SBATCH --signal=USR1@120             # the ranks save and exit 4 before the time limit
#SBATCH --output=outputs/%x-%j.log --open-mode=append
set -eu
source slurm/launch.sh
launch acceptance "$@"
