#!/bin/bash
# Accepts a cluster: tests every GPU of every node and the links between them, and names the slow, faulty and missing.
#   sbatch --nodelist='n[001-128]' --gpus-per-node=8 accept.sbatch [OPTION_OF_ACCEPT...]
# scratchmark must be on PATH, and the current folder shared by the nodes. The job's exit code is that of fleet.
#SBATCH --job-name=scratchmark
#SBATCH --exclusive
#SBATCH --ntasks-per-node=1
#SBATCH --mem=0
#SBATCH --no-kill
#SBATCH --time=30
set -u

# For each node's tests, and again for the links. A longer one needs a longer --time too.
minutes=${SCRATCHMARK_MINUTES:-10}
[[ $minutes =~ ^[1-9][0-9]*$ ]] || { echo "SCRATCHMARK_MINUTES takes whole minutes, not '$minutes'" >&2 && exit 2; }
# A requeued job keeps its id, and its stale files would hide nodes that now write none.
out=scratchmark-$SLURM_JOB_ID${SLURM_RESTART_COUNT:+-$SLURM_RESTART_COUNT}
common=(--device "${SCRATCHMARK_DEVICE:-all}" --time-limit "${minutes}m")
accept=(scratchmark accept "${common[@]}" --output "$out/results/{host}.json"
  --certificate "$out/certificates/{host}.html" "$@")
links=(scratchmark run "${common[@]}" -b collective --test "all-reduce,pairs" --size 128MiB)
devices=()
if [[ -n ${SLURM_GPUS_PER_NODE-} && " $*" != *" --expect-devices"* ]]; then
  devices=(--expect-devices "${SLURM_GPUS_PER_NODE##*:}")
  accept+=("${devices[@]}")
fi

# One bad node must not end the others' runs: fleet will name it.
on_nodes() { srun --kill-on-bad-exit=0 --wait=0 --no-kill --time=$((minutes + 2)) --cpu-bind=none "$@"; }
judge() {
  scratchmark fleet "$out/results" --expect-hosts "$SLURM_JOB_NODELIST" "${devices[@]}" --bad-hosts "$out/bad-hosts" "$@"
}

# A mistyped option must not mark every node as bad.
"${accept[@]}" --dry-run >/dev/null
case $? in 2 | 126 | 127) exit 2 ;; esac
mkdir -p "$out/results" || exit 3

on_nodes --output="$out/%N.log" "${accept[@]}"
# If no node wrote a file, the cause may be the job's own, such as an output that cannot be written.
compgen -G "$out/results/*.json" >/dev/null || tail --quiet --lines=1 "$out"/*.log | sort --unique >&2

# One lost rank ends a collective for all, so the bad nodes stay out.
judge >/dev/null 2>&1
bad=$(cat "$out/bad-hosts" 2>/dev/null)
good=$((${SLURM_JOB_NUM_NODES:-1} - $(tr ',' '\n' <<<"$bad" | grep -c .)))
untested=false
if ((good > 1)); then
  # As one of two processes, since a node may have only one GPU.
  if why=$(PMI_RANK=0 PMI_SIZE=2 SCRATCHMARK_JOB=trial "${links[@]}" --rendezvous "$out" --dry-run 2>&1 |
    grep -m 1 -o 'skipped: .*'); then
    echo "The links between the nodes were not tested: ${why#skipped: }" >&2
    [[ $why == *"was not found"* ]] || untested=true
  else
    on_nodes --nodes="$good" --ntasks="$good" ${bad:+--exclude="$bad"} --output="$out/%N-links.log" \
      "${links[@]}" --rendezvous "$out/rendezvous" --output "$out/results/{host}-links.json"
    if ! compgen -G "$out/results/*-links*.json" >/dev/null; then
      echo "The links between the nodes were not tested: see $out/*-links.log" >&2
      untested=true
    fi
  fi
fi

scratchmark report "$out/results" --output "$out/report.html"
judge --output "$out/fleet.xml" --output "$out/fleet.json" || exit
if $untested; then exit 3; fi
