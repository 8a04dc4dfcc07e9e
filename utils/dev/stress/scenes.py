"""The situations that a generated program is made of.

Each is well defined, and hot in the training. Its checking run also does what the
training never did, which is where a wrong promotion or inlining shows.
"""

import platform
from collections.abc import Callable

from .program_source import Source

IS_X86 = platform.machine() == "x86_64"

# Each has two bodies with equal machine code, of which the second promises more.
# The last part is how a caller uses the first, where that promise would be false.
TWINS = [
    ("return a + b;", "return (long)a + (long)b;", "(long)CALL(BIG, 5) < BIG"),
    ("return a << (b & 63);", "return a << b;", "CALL(x | 1, 65)"),
    ("return a ^ b;", "__builtin_assume(a != b); return a ^ b;", "CALL(x, sink) == 0"),
]


def callback_twins(source: Source) -> None:
    loose, strict = source.name(), source.name()
    *bodies, use = source.chance.choice(TWINS)
    for name, body in zip([loose, strict], bodies):
        source.define(f"u64 {name}(u64 a, u64 b)", body)
    use = use.replace("CALL", f"OPAQUE(&{loose})")
    use = use.replace("BIG", "(long)(0x7ffffffffffffff8 + i % 8)")
    source.scene(f"sink = x + i % 2; x += {use};", f"x += OPAQUE(&{strict})(7, 3);")


def virtual_twins(source: Source) -> None:
    item, other = source.name(), source.name()
    source.header += [
        f"struct {item} {{ virtual u64 *get(); u64 *held; }};",
        f"struct {other} {{ virtual u64 &get(); u64 *held; }};",
    ]
    source.module().append(f"u64 *{item}::get() {{ return held; }}")
    source.module().append(f"u64 &{other}::get() {{ return *held; }}")
    source.scene(
        f"static u64 cell; {item} one; one.held = i % 4 ? &cell : nullptr;"
        "x += OPAQUE(&one)->get() == nullptr;",
        f"u64 cell = 3; {other} two; two.held = &cell; x += OPAQUE(&two)->get();",
    )


def virtual_calls(source: Source) -> None:
    base, count = source.name(), source.chance.randrange(2, 5)
    source.header.append(f"struct {base} {{ virtual u64 step(u64 x) = 0; }};")
    makers = []
    for number in range(count):
        kind, maker, module = source.name(), source.name(), source.module()
        method = f"u64 step(u64 x) override {{ {source.work()} return x * {number + 3}; }}"
        text = f"struct {kind} : {base} {{ {method} }};"
        if source.chance.random() < 0.5:
            source.header.append(text)
        else:
            module.append(f"namespace {{ {text} }}")
        source.define(f"{base} *{maker}()", f"static {kind} one; return &one;", module)
        makers.append(f"{maker}()")
    source.scene(
        f"static {base} *all[] = {{{', '.join(makers)}}};"
        f"x = all[checking ? i % {count} : i % 5 == 0]->step(x);"
    )


def callbacks(source: Source) -> None:
    """Static functions of one name in several files, called through a table."""
    name, getters = source.name(), []
    source.header.append(f"typedef u64 (*{name}_type)(u64);")
    for number, module in enumerate(source.modules):
        getters.append(source.name())
        module.append(f"static u64 {name}(u64 x) {{ {source.work()} return x + {number}; }}")
        source.define(f"{name}_type {getters[-1]}(void)", f"return {name};", module)
    first, second = source.chance.sample(getters, 2)
    source.scene(f"x = OPAQUE(checking && i % 2 ? {first}() : {second}())(x);")


def many_callbacks(source: Source) -> None:
    """One call has more usual targets than are tested for. Each makes a rare call."""
    rare, table = source.name(), source.name()
    source.define(f"NOINLINE void {rare}(u64 x)", "sink ^= x;")
    targets = [source.name() for _ in range(source.chance.randrange(4, 10))]
    for number, name in enumerate(targets):
        source.define(
            f"u64 {name}(u64 x, u64 y, int checking)",
            f"u64 z = x * y; if (checking && y % 3 == 0) {rare}(x); "
            f"{source.work()} return (x ^ z) + y * {number};",
        )
    module = source.module()
    module.append(f"static u64 (*const {table}[])(u64, u64, int) = {{{', '.join(targets)}}};")
    # Only the checking run reaches the last target.
    chosen = f"{table}[(x >> 9) % ({len(targets) - 1} + !!checking)]"
    source.scene(f"x = {chosen}(x, i, checking);", module=module)


def weak_symbol(source: Source) -> None:
    name, (weak, strong) = source.name(), source.two_modules()
    source.header.append(f"u64 {name}(u64 x);")
    weak.append(f"__attribute__((weak)) u64 {name}(u64 x) {{ {source.work()} return x + 1; }}")
    if source.chance.random() < 0.7:
        strong.append(f"u64 {name}(u64 x) {{ {source.work()} return x * 5; }}")
    source.scene(f"x = {name}(x) + OPAQUE(&{name})(i);")


def interposed_symbol(source: Source) -> None:
    name = source.name()
    # A pure function also tempts the optimiser to merge two calls of it.
    pure = " ".join(f"x = (x ^ x >> {7 + n % 9}) * {2 * n + 3};" for n in range(40))
    body = source.chance.choice([pure, source.work(), source.work()])
    source.define(f"u64 {name}(u64 x)", f"{body} return x + 2;")
    source.overrides.append(f"u64 {name}(u64 x) {{ static u64 calls; return ++calls; }}")
    call = source.chance.choice([name, f"OPAQUE(&{name})"])
    source.scene(f"u64 first = {call}(x); x = first * 3 + {call}(x);")


def target_features(source: Source) -> None:
    name, module = source.name(), source.module()
    inline = source.chance.choice(["", "inline __attribute__((always_inline))"])
    module.append(
        f'static {inline} __attribute__((target("sse4.2"))) u64 {name}(u64 x) '
        f"{{ {source.work()} return __builtin_ia32_crc32di(x, 99); }}"
    )
    source.scene(f"x = OPAQUE(&{name})(x);", module=module)


def exceptions(source: Source) -> None:
    guard, thrower, middle = source.name(), source.name(), source.name()
    source.header.append(f"struct {guard} {{ u64 *at; ~{guard}() {{ *at += 11; }} }};")
    source.define(
        f"u64 {thrower}(u64 x, bool fails)",
        f"{source.work()} if (fails) throw x; return x + 1;",
    )
    call = source.chance.choice([thrower, f"OPAQUE(&{thrower})"])
    source.define(
        f"void {middle}(u64 *at, bool fails)",
        f"{guard} held{{at}}; *at = {call}(*at, fails);",
    )
    source.scene(
        f"try {{ {middle}(&x, checking && i % 7 == 0); }} catch (u64 thrown) {{ x ^= thrown; }}"
    )


def keep_address(source: Source, name: str) -> None:
    """Without a second use, even a baseline would inline a large function."""
    source.module().append(f"__attribute__((used)) void *{name}_kept = (void *){name};")


def buffered_leaf(source: Source, attribute: str = "") -> str:
    name, size = source.name(), source.chance.choice([512, 1024, 4096, 65536])
    if attribute:
        size = 32
    source.define(
        f"u64 {name}(u64 x)",
        f"char buffer[{size}] {attribute}; buffer[x % {size}] = 1;"
        f'__asm__ volatile("" :: "r"(buffer) : "memory"); {source.work(True)} return x;',
    )
    keep_address(source, name)
    return name


def recursion(source: Source) -> None:
    leaf, walk, child = buffered_leaf(source), source.name(), source.name()
    deeper = source.chance.choice([walk, child, f"OPAQUE(&{walk})"])
    source.define(
        f"NOINLINE u64 {walk}(u64 depth, u64 x)",
        f"if (!depth) return x; x = {deeper}(depth - 1, {leaf}(x)); sink = x; return x + 1;",
    )
    source.define(
        f"NOINLINE u64 {child}(u64 depth, u64 x)",
        f"x = {walk}(depth, x); sink = x; return x;",
    )
    source.scene(f"if (i % 8 == 0) x = {walk}(8, x);", f"x = {walk}(3000, x);")


def tail_calls(source: Source) -> None:
    """A state machine that needs each of its tail calls to stay one."""
    states = [source.name() for _ in range(3)]
    leaf = buffered_leaf(source, "__attribute__((aligned(32)))")
    for state, following in zip(states, [*states[1:], states[0]]):
        call = source.chance.choice([following, f"OPAQUE(&{following})"])
        work = source.chance.choice([source.work(), f"x = {leaf}(x);"])
        source.define(
            f"u64 {state}(u64 left, u64 x)",
            f"if (!left) return x; {work} return {call}(left - 1, x + left);",
        )
    first = states[0]
    source.scene(f"if (i % 8 == 0) x = {first}(12, x);", f"x = {first}(200000, x);")


def named_assembly(source: Source) -> None:
    name, module = source.name(), source.module()
    if source.chance.random() < 0.5:
        assembly = f"{name}_label: nop"
    else:
        assembly = f"{name}_macro"
        module.append(f'__asm__(".macro {assembly}\\nnop\\n.endm");')
    # After a branch, even a baseline might duplicate the assembly.
    body = f'__asm__ volatile("{assembly}"); {source.work(True)} return x + 1;'
    source.define(f"u64 {name}(u64 x)", body, module)
    source.scene(f"x = {name}({name}(x) * 3);")


def return_address(source: Source) -> None:
    name = source.name()
    body = f"{source.work(True)} sink = x; return (u64)__builtin_return_address(0);"
    source.define(f"u64 {name}(u64 x)", body)
    source.scene(f"u64 first = {name}(x); x += first == {name}(x + 1);")


def fast_paths(source: Source) -> None:
    """Rare branches before and after effects, some of which only the check takes."""
    name, cell, chance = source.name(), source.name(), source.chance
    source.header.append(f"extern u64 {cell};")
    source.module().append(f"u64 {cell};")
    steps = [
        "x = x * 5 + *held;",
        "*held += x;",
        f"{cell} ^= x + 1;",
        "sink = sink + 1; x += sink;",
        f"__atomic_fetch_add(&{cell}, 3, __ATOMIC_RELAXED);",
        "own[x % 4] += x;",
        "for (u64 left = x % 4; left; --left) x ^= own[left] + left;",
        f"if (rare == 9) return {name}(x, 0, held) + 1;",
    ]
    body = [f"u64 own[4] = {{x, rare, {cell}, 1}};"]
    for number in range(1, 5):
        body += chance.sample(steps, chance.randrange(3))
        ending = chance.choice(["return x;", "++*held;", "return own[x % 4];"])
        body.append(f"if (rare == {number}) {{ {source.work(True)} {ending} }}")
    body.append("return x + own[rare % 4];")
    source.define(f"u64 {name}(u64 x, u64 rare, u64 *held)", " ".join(body))
    rare = f"checking ? i % 11 : i % 500 ? 0 : {chance.randrange(5)}"
    source.scene(
        f"u64 held = i; x = {name}({name}(x, {rare}, &held), {rare}, &held);"
        f"x += held + {cell};"
    )


def interpreter(source: Source) -> None:
    """A loop round a `switch`, many of whose cases only the check takes."""
    helper, chance = source.name(), source.chance
    source.define(f"NOINLINE u64 {helper}(u64 x)", "sink = x; return x * 3 + 1;")
    count = chance.randrange(10, 30)

    def step() -> str:
        number = chance.randrange(1, 9999)
        return chance.choice(
            [
                f"x += {number};",
                f"x = {helper}(x ^ {number});",
                f"if (x & {1 << number % 16}) sink = x; else x ^= {number};",
                f"if (x % {number + 9} == 0) x = {helper}(x);",
                f"if ((double)(x % 1000) != {number % 1000}.0) x *= 5;",
                source.work(False),
            ]
        )

    endings = ["break;", "break;", "continue;", "", "if (x & 64) break;", "goto shared;"]
    cases = " ".join(
        f"case {number}: {step()} {chance.choice(endings)}" for number in range(count)
    )
    operation = "(x >> 3 ^ left) & (checking ? 31 : 7)"
    source.scene(
        f"for (u64 left = 4; left--;) {{ {chance.choice(['', step()])}"
        f"switch ({operation}) {{ {cases} shared: {step()} }} {chance.choice(['', step()])} }}"
    )


def scenes_for(source: Source) -> list[Callable[[Source], None]]:
    scenes: list[Callable[[Source], None]] = [callback_twins, callbacks, weak_symbol]
    scenes += [recursion, tail_calls, named_assembly, return_address]
    scenes += [fast_paths, interpreter, many_callbacks] * 2
    if IS_X86:
        scenes += [target_features]
    if source.is_cxx:
        scenes += [virtual_twins, virtual_calls, exceptions]
    if source.is_preemptible:
        scenes += [interposed_symbol] * 3
    return scenes
