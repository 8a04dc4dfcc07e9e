"""A bootstrap's clang as its users could build it without Hotweave: PGO, then BOLT."""

import shutil
from dataclasses import asdict
from pathlib import Path

from dev.bootstrap.build_tree import CLANG
from dev.bootstrap.clangs import WITHOUT_HOTWEAVE, Clangs

from . import bolt
from .bolt import BOLT_FLAGS
from .comparison import PGO_AND_BOLT
from .pipeline import save_cost


def build_peers(clangs: Clangs) -> dict[str, Path]:
    """Gives a folder with `bin/clang` for each. Both train on the bootstrap's files."""
    tree = clangs.tree("build-pgo")
    options = [
        WITHOUT_HOTWEAVE,
        f"-DLLVM_PROFDATA_FILE={clangs.pgo_profile()}",
        "-DCMAKE_EXE_LINKER_FLAGS=-Wl,--emit-relocs",
    ]
    pgo = clangs.build("with-pgo", tree, options)
    training, _ = clangs.files(tree)

    def rewrite(folder: Path) -> None:
        # clang finds its own headers from where it lies.
        shutil.copytree(pgo / "lib", folder / "lib")
        (folder / "bin").mkdir()
        log, counting = folder / "log", folder / "bin/clang-counting"
        costs = [bolt.instrument(pgo / CLANG, counting, log)]
        clangs.train(counting, training, log)
        bolt.sum_counts(counting, folder / "fdata", log)
        bolt.forget_counts(counting)
        costs.append(bolt.rewrite(pgo / CLANG, folder / "fdata", BOLT_FLAGS, folder / CLANG))
        save_cost(folder, costs)

    inputs = [pgo, [asdict(each) for each in training], BOLT_FLAGS]
    return {"pgo": pgo, PGO_AND_BOLT: clangs.workspace.step("with-bolt", inputs, rewrite)}
