"""The text of a generated program, as its scenes add to it."""

import random
from dataclasses import dataclass, field

PRELUDE = """\
typedef unsigned long u64;
extern volatile u64 sink;
#define OPAQUE(pointer) ({ __typeof__(pointer) volatile held = pointer; held; })
#define NOINLINE __attribute__((noinline))
"""


@dataclass
class Source:
    """A program whose `main` runs each scene and prints its result."""

    chance: random.Random
    is_cxx: bool
    # Whether the modules form a shared library whose functions can be overridden.
    is_preemptible: bool
    modules: list[list[str]]
    header: list[str] = field(default_factory=lambda: [PRELUDE])
    # Preloaded in the checking run, but not in the training.
    overrides: list[str] = field(default_factory=list)
    scenes: list[str] = field(default_factory=list)
    names: int = 0

    def name(self) -> str:
        """Names sort at random, since a recording calls an address by its first."""
        self.names += 1
        return f"{self.chance.choice('abcdefghijklmnopqrstuvwxyz')}_{self.names}"

    def module(self) -> list[str]:
        return self.chance.choice(self.modules)

    def two_modules(self) -> list[list[str]]:
        return self.chance.sample(self.modules, 2)

    def define(self, head: str, body: str, module: list[str] | None = None) -> None:
        self.header.append(f"{head};")
        (self.module() if module is None else module).append(f"{head} {{ {body} }}")

    def work(self, large: bool | None = None) -> str:
        """Statements that stir `x`. Only a guide would inline the large kind."""
        if large is None:
            large = self.chance.random() < 0.5
        pick = self.chance.randrange
        return " ".join(
            f"if ((x >> {pick(20)}) % {pick(3, 40)} == 1) "
            f"{{ sink = x; x ^= {pick(1, 9999)}; }}"
            for _ in range(pick(19, 24) if large else pick(2))
        )

    def scene(self, step: str, check: str = "", module: list[str] | None = None) -> None:
        """Repeats `step`, which changes `x`. Only the checking run does `check`."""
        name = self.name()
        self.scenes.append(name)
        self.header.append(f'__attribute__((visibility("default"))) u64 {name}(u64, int);')
        (self.module() if module is None else module).append(
            f"NOINLINE u64 {name}(u64 turns, int checking) {{ u64 x = 1;\n"
            f"  for (u64 i = 0; i < turns; ++i) {{ x = x * 31 + i; {step} }}\n"
            f"  if (checking) {{ {check} }}\n  return x; }}"
        )

    def main(self) -> str:
        linkage = 'extern "C"' if self.is_cxx else ""
        calls = "".join(
            f'  printf("{name} %lu\\n", {name}(turns, argc > 2));\n'
            for name in self.scenes
        )
        return (
            f"{linkage} int printf(const char *, ...);\n"
            f"{linkage} long atol(const char *);\n"
            "int main(int argc, char **argv) {\n"
            f"  u64 turns = atol(argv[1]);\n{calls}}}"
        )
