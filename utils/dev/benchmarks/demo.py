"""Builds a real program, guides it, lays it out and measures the speed-up."""

import argparse
from statistics import median

from dev.harness.arguments import MODES
from dev.harness.commands import run_attached, run_script

from .experiment import WORKLOADS, open_workload
from .guided import following
from .options import (
    TRAINING_UNITS,
    add_folder_arguments,
    add_timing_arguments,
    schedule_of,
)
from .paired_statistics import CONFIDENCE, speedup
from .pipeline import BoundProfile, Build, Pipeline, Training
from .timing import time_builds


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="utils/demo", description=__doc__)
    add = parser.add_argument
    add("workload", nargs="?", choices=WORKLOADS, default="cppcheck")
    add("--mode", choices=MODES, default="auto", help="(default: %(default)s)")
    add_timing_arguments(parser)
    add_folder_arguments(parser)
    parser.set_defaults(rounds=11)
    return parser.parse_args()


def announce(step: str) -> None:
    print(f"\n== {step}", flush=True)


def train(pipeline: Pipeline, build: Build, mode: str) -> BoundProfile:
    announce(f"Train it under: hotweave record --mode {mode}")
    recording = pipeline.record(build.binary, Training(mode, TRAINING_UNITS))
    profile = pipeline.bind(recording)
    print(
        f"Recording added {recording.added_seconds:.1f} s "
        f"to a run of {recording.plain_seconds:.1f} s, and gave {profile.hwp}"
    )
    return profile


def main() -> None:
    options = parse_arguments()
    workload = open_workload(options.workload, options.work)
    pipeline = Pipeline(workload, options.hotweave)

    announce(f"Fetch {workload.name} from Debian and compile it with -O2 -flto=thin")
    objects = workload.compile()

    announce("Link it with: hotweave flags")
    baseline = pipeline.link("baseline", objects)

    announce("Link it with: hotweave flags --probes")
    probed = pipeline.link("probed", objects, options=["--probes"])
    guide = train(pipeline, probed, options.mode)

    announce("Link it with: hotweave flags --guide GUIDE")
    guided = pipeline.link("guided", objects, options=following(guide))
    profile = train(pipeline, guided, options.mode)

    announce("Link it with: hotweave flags --guide GUIDE --profile PROFILE")
    relinked = pipeline.link("relinked", objects, profile, following(guide))
    run_attached(
        [pipeline.hotweave, "verify", "--profile", profile.hwp, relinked.binary]
    )

    announce("Time both, on other inputs than the training's")
    binaries = {"baseline": baseline.binary, "relinked": relinked.binary}
    times = time_builds(workload, binaries, schedule_of(options))

    announce("Result")
    for name, binary in binaries.items():
        print(f"{name}: {median(times[name]):.3f} s  {binary}")
    rounds = len(times["baseline"])
    gain = speedup(times["baseline"], times["relinked"])
    print(
        f"The output is unchanged. Speed-up: {gain.value:.3f}x ({CONFIDENCE:.0%} "
        f"interval {gain.low:.3f} to {gain.high:.3f}, {rounds} paired rounds)."
    )


if __name__ == "__main__":
    run_script(main)
