"""A private copy of the Hotweave under test."""

import shutil
from pathlib import Path

from .commands import Failure
from .workspace import Workspace, file_digest

COMMAND = "bin/hotweave"
PARTS = [
    COMMAND,
    "lib/Hotweave.so",
    "lib/Hotweave.ld",
    "lib/cmake/Hotweave/HotweaveConfig.cmake",
    "lib/cmake/Hotweave/HotweaveOptimize.cmake",
    "lib/cmake/Hotweave/ToolsFromEnvironment.cmake",
]
# The symbolic links to the command, each with its target.
LINKS = {
    **dict.fromkeys(
        ["bin/hotweave-cc", "bin/hotweave-c++", "bin/cargo-hotweave"], "hotweave"
    ),
    "libexec/hotweave/hotweave-distributor": f"../../{COMMAND}",
    "libexec/hotweave/hotweave-rustc": f"../../{COMMAND}",
}


def snapshot_hotweave(workspace: Workspace, build: Path) -> Path:
    """Copies a build of Hotweave, so that rebuilding it cannot disturb a run."""
    for name in PARTS:
        if not (build / name).is_file():
            raise Failure(f"{build / name} does not exist; utils/check builds it")

    def copy(folder: Path) -> None:
        for name in PARTS:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(build / name, folder / name)
        for name, target in LINKS.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).symlink_to(target)

    digests = [file_digest(build / name) for name in PARTS]
    return workspace.step("hotweave", digests, copy)
