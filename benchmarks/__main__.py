"""python -m benchmarks [WORKLOAD...] times slopewise beside its peers. It needs the bench extra."""

import sys
from importlib import import_module

from benchmarks.harness import times

MODULES = (
    "linear",
    "features",
    "files",
    "correlation",
    "penalised",
    "curves",
    "effect",
    "groups",
    "imputation",
    "agreement",
    "reports",
    "teaching",
    "app",
)


def main(chosen):
    workloads = {}
    for module in MODULES:
        workloads |= import_module(f"benchmarks.{module}").WORKLOADS
    if unknown := set(chosen) - set(workloads):
        sys.exit(f"Unknown: {', '.join(unknown)}. The workloads are: {', '.join(workloads)}.")
    print("| Workload | slopewise, s | Peer | Peer, s | Speed-up | Target |")
    print("|---|--:|---|--:|--:|--:|")
    for name in chosen or workloads:
        for race in workloads[name]():
            ours, peer = times(race)
            missed = "" if peer / ours >= race.target else " (missed)"
            cells = [race.title, f"{ours:.3g}", race.peer_name, f"{peer:.3g}"]
            cells += [f"{peer / ours:.3g}×", f"{race.target:.3g}×{missed}"]
            print("| " + " | ".join(cells) + " |", flush=True)


main(sys.argv[1:])
