#!/usr/bin/env bash
# One shard of a campaign for each task of a Slurm job array, whose indices must run from 0 with no gap:
#
#     sbatch --array=0-15 --cpus-per-task=8 scripts/fuzz.sbatch build/boundsmith night --for 8h
#     build/boundsmith fuzz merge --out night/all night/shard-*
#
# A task that is pre-empted is queued again and goes on where it was. So does one near its time limit.
#SBATCH --job-name=boundsmith
#SBATCH --mem-per-cpu=4G
#SBATCH --requeue
#SBATCH --open-mode=append
#SBATCH --signal=B:USR1@60
set -u
(($# >= 2)) || {
    echo "usage: sbatch --array=0-N $0 BOUNDSMITH FOLDER [OPTIONS OF FUZZ]" >&2
    exit 2
}
task=${SLURM_ARRAY_TASK_ID:?submit this with sbatch --array}
# The count of tasks would be wrong when one shard of many is submitted again.
shards=${BOUNDSMITH_SHARDS:-$((SLURM_ARRAY_TASK_MAX + 1))}

"$1" fuzz --out "$2/shard-$task" --shard "$task/$shards" --jobs "${SLURM_CPUS_PER_TASK:-1}" "${@:3}" &
campaign=$!
trap 'kill "$campaign"; wait "$campaign"; scontrol requeue "${SLURM_ARRAY_JOB_ID}_$task"; exit' USR1
trap 'kill "$campaign"; wait "$campaign"; exit' TERM
wait "$campaign"
