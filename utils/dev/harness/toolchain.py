"""Finds the checkout and the tools of the LLVM release that it names."""

import functools
from pathlib import Path

from .commands import output_of

CHECKOUT = Path(__file__).resolve().parents[3]
LLVM_VERSION = (CHECKOUT / "llvm-version.txt").read_text().strip()


@functools.cache
def llvm_tool(name: str) -> Path:
    folder = output_of([f"llvm-config-{LLVM_VERSION}", "--bindir"]).strip()
    return Path(folder) / name


@functools.cache
def compiler_release() -> str:
    return output_of([llvm_tool("clang"), "--version"]).splitlines()[0]
