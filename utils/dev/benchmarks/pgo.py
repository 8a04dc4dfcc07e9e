"""Compiles a workload with instrumentation PGO, trained as the layout is."""

from dataclasses import asdict
from pathlib import Path

from dev.harness.commands import give_to_unprivileged, run
from dev.harness.toolchain import llvm_tool

from .workload import Job, LinkCommand, Workload

# What LLVM itself offers a PGO build in place of a layout tool.
LLVM_LAYOUT_FLAGS = [
    "-Wl,-mllvm,-enable-ext-tsp-block-placement",
    "-Wl,-mllvm,-enable-split-machine-functions",
    "-Wl,-z,keep-text-section-prefix",
]


def compile_with_pgo(workload: Workload, training_units: int) -> LinkCommand:
    objects = workload.compile_with(["-fprofile-generate"])
    job = Job(training=True, units=training_units)

    def train(folder: Path) -> None:
        binary, raw, log = folder / workload.name, folder / "raw", folder / "log"
        run([*objects.words, "-o", binary], log, cwd=objects.folder)
        raw.mkdir()
        give_to_unprivileged(raw)
        workload.execute(binary, job, ["env", f"LLVM_PROFILE_FILE={raw}/%m.profraw"])
        run([llvm_tool("llvm-profdata"), "merge", raw, "-o", folder / "counts"], log)

    inputs = [asdict(objects), workload.job_key(job)]
    trained = workload.workspace.step(f"{workload.name}-pgo", inputs, train)
    return workload.compile_with([f"-fprofile-use={trained / 'counts'}"])
