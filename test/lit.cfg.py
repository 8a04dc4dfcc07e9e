import os

import lit.formats

config.name = "Hotweave"
config.test_format = lit.formats.ShTest(execute_external=True)
config.suffixes = [".test", ".c", ".cpp", ".ll"]
config.excludes = ["Inputs", "unit", "fuzz"]
config.test_source_root = os.path.dirname(__file__)
config.test_exec_root = os.path.join(config.build_root, "test")

# Tests name tools bare: clang, ld.lld, FileCheck and BOLT are this LLVM's own.
config.environment["PATH"] = os.pathsep.join(
    [os.path.join(config.build_root, "bin"), config.llvm_bin, os.environ["PATH"]]
)
config.substitutions += [
    ("%plugin", os.path.join(config.build_root, "lib", "Hotweave.so")),
    ("%build", config.build_root),
    ("%data", config.data_dir),
    ("%inputs", os.path.join(config.test_source_root, "Inputs")),
    ("%python", config.python),
]
if os.path.isdir(config.data_dir):
    config.available_features.add("public-data")
