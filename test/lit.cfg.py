import glob
import os
import shutil
import subprocess
import sys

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
# No test may ask a debuginfod server, except one that it has started itself.
config.environment["DEBUGINFOD_URLS"] = ""
config.substitutions += [
    ("%plugin", os.path.join(config.build_root, "lib", "Hotweave.so")),
    ("%build", config.build_root),
    ("%data", config.data_dir),
    ("%inputs", os.path.join(config.test_source_root, "Inputs")),
    ("%checkout", os.path.dirname(config.test_source_root)),
    # Starts a test in a new folder outside the checkout, with a space in its name.
    ("%outside", f"source {config.test_source_root}/Inputs/outside.sh"),
    ("%python", sys.executable),
    # Unlike `not cmp`, it fails if a file is missing.
    ("%differ", """sh -c 'cmp -s "$1" "$2"; test $? = 1' differ"""),
]
if config.sanitizers:
    config.available_features.add("sanitized")
    # Reports go to files, which `not` and `2>&1` cannot hide from utils/dev/scripts/run-tests.
    log = os.path.join(config.test_exec_root, "reports", "sanitizer")
    # The hosts leak by design. LLVM's inline allocators would poison memory that
    # its uninstrumented libraries go on to hand out.
    config.environment["ASAN_OPTIONS"] = f"log_path='{log}':detect_leaks=0:allow_user_poisoning=0"
    config.environment["UBSAN_OPTIONS"] = f"log_path='{log}':print_stacktrace=1"
if os.path.isdir(config.data_dir):
    config.available_features.add("public-data")

# Programs from outside LLVM. A test that needs a missing one is unsupported.
for program in ["ccache", "csmith", "debuginfod", "dpkg-shlibdeps", "meson", "qemu-aarch64", "strace"]:
    if shutil.which(program):
        config.available_features.add(program)
if os.path.isdir("/usr/aarch64-linux-gnu/include/c++"):
    config.available_features.add("aarch64-libraries")


def works(*words):
    return bool(shutil.which(words[0])) and not subprocess.run(words, capture_output=True).returncode


# What the kernel lets a recorder do.
open_timer = """
import ctypes, struct, sys
software, size, only_user = 1, 64, 0x60
event = struct.pack("IIQQQQQ16x", software, size, 0, 0, 0, 0, only_user)
sys.exit(ctypes.CDLL(None).syscall(298, event, 0, -1, -1, 0) < 0)
"""
can_trace = os.uname().machine == "x86_64" and works(sys.executable, "-c", open_timer)
features = {
    "tracing": can_trace,
    "perf": works("perf", "--version"),
    "perf-events": works("perf", "record", "-N", "-e", "cpu-clock:u", "-o", os.devnull, "true"),
    "network-namespaces": works("unshare", "-rn", "ip", "link", "set", "lo", "up"),
}
config.available_features |= {name for name in features if features[name]}
# Debugging needs the right to trace a child, which a sandbox may withhold.
if shutil.which("gdb"):
    trial = ["gdb", "-nx", "-batch", "-ex", "starti", "/bin/true"]
    if subprocess.run(trial, capture_output=True).returncode == 0:
        config.available_features.add("gdb-can-run")
for clang in sorted(glob.glob("/usr/lib/llvm-*/bin/clang")):
    if not os.path.samefile(os.path.dirname(clang), config.llvm_bin):
        config.available_features.add("other-clang")
        config.substitutions.append(("%other-clang", clang))
        break


def release_of(compiler):
    return int(subprocess.check_output([compiler, "-dumpversion"]).split(b".")[0])


# Other toolchains that can make or link our input.
release = release_of(os.path.join(config.llvm_bin, "clang"))
if older := [each for each in sorted(glob.glob("/usr/lib/llvm-*/bin/clang")) if release_of(each) < release]:
    config.available_features.add("older-clang")
    config.substitutions.append(("%older-clangs", " ".join(older)))
if conda := os.environ.get("HOTWEAVE_CONDA_PREFIX"):
    config.available_features.add("conda-forge-toolchain")
    config.substitutions.append(("%conda", conda))
if works("sh", "-c", f"rustc -vV | grep 'LLVM version: {release}[.]'"):
    config.available_features.add("rustc")
    config.environment["RUSTUP_HOME"] = os.environ.get("RUSTUP_HOME", os.path.expanduser("~/.rustup"))
if glob.glob("/usr/include/*/sys/sdt.h"):
    config.available_features.add("sdt-header")

config.environment["PYTHON"] = sys.executable
config.substitutions += [
    ("%utils", os.path.join(os.path.dirname(config.test_source_root), "utils")),
    ("%relink", f"bash {config.test_source_root}/programs/Inputs/relink.sh"),
]
