#!/bin/sh
# Tests every mutant in a Slurm job array, and exits as `nsmut run` would.
#
#     slurm.sh SHARDS [SBATCH_OPTION...]
#
# Run it at the workspace root. The nodes must share that folder, Cargo's home and nsmut.
# After a cancellation or a time limit, run it again: each shard resumes.
set -eu

shards=${1:?usage: slurm.sh SHARDS [SBATCH_OPTION...]}
shift
# Under target/, since a log that grew among the sources would be a change to the project.
export RESULTS="target/nsmut-shards/$shards"
mkdir -p "$RESULTS"

# Compute nodes often have no network.
cargo fetch

sbatch --wait --job-name=nsmut --array="0-$((shards - 1))" --output="$RESULTS/%a.log" \
    --cpus-per-task=4 --mem=16G --time=2:00:00 --requeue "$@" <<'JOB' ||
#!/bin/sh
# Status 2 means misses, and whether those fail the run is for the merge to say.
nsmut run --offline --shard auto --jobs "$SLURM_CPUS_PER_TASK" -o "$RESULTS/$SLURM_ARRAY_TASK_ID" ||
    [ $? -eq 2 ]
JOB
    { echo "a shard did not finish; see $RESULTS/*.log" >&2; exit 1; }

nsmut merge -o target/nsmut "$RESULTS"/*/
