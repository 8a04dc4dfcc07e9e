"""Seeded edits of C functions that change their graphs but not their results.

They stand for a stretch of development: new checks, new work, new loops and
wider conditions. Each rests on volatile variables, so no optimiser removes it.
"""

import random
import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

DECLARATIONS = "static volatile unsigned edit_zero, edit_one = 1, edit_count;\n"
# Each takes the place of the `if (` that starts a statement.
EDITS = [
    "if (edit_zero) __builtin_trap(); if (",
    "if (edit_zero) { edit_count = edit_count * 3 + edit_one; } if (",
    "if (edit_one) { edit_count++; } if (",
    "if (edit_one) { edit_count += 2; } else { edit_one = edit_count / 7; } if (",
    "for (unsigned edit_i = 0; edit_i < edit_one; edit_i++) { edit_count++; } if (",
    "if (edit_zero || ",
]
SITES_PER_EDIT = 5
MAX_EDITS_PER_FUNCTION = 4

COMMENT_OR_LITERAL = re.compile(
    r"""/\*.*?\*/|//[^\n]*|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'""", re.DOTALL
)
# A definition starts and ends in the first column.
FUNCTION = re.compile(
    r"^(?:\w[\w *]*[ *])?(?P<name>\w+)\([^;{}]*\)\s*(?P<body>\{.*?^\})",
    re.DOTALL | re.MULTILINE,
)
# Only an `if` that follows `;`, `{` or `}` is edited. After `else`, for example, a
# second statement would change the meaning.
STATEMENT_IF = re.compile(r"[;{}]\s*\n\s*(?P<site>if ?\()")


@dataclass(frozen=True)
class SourceEdits:
    """Edits about `share` of the named functions."""

    functions: Collection[str]
    share: float
    seed: int

    def key(self) -> object:
        patterns = [FUNCTION.pattern, STATEMENT_IF.pattern]
        recipe = [EDITS, SITES_PER_EDIT, MAX_EDITS_PER_FUNCTION, patterns]
        return [sorted(self.functions), self.share, self.seed, recipe]

    def edit_folder(self, folder: Path) -> None:
        for path in sorted(folder.rglob("*.c")):
            # A link may lead out of the copy that is being edited.
            if path.is_symlink():
                continue
            source = path.read_text("latin-1")
            if (edited := self.edit(source)) != source:
                path.write_text(edited, "latin-1")

    def edit(self, source: str) -> str:
        code = COMMENT_OR_LITERAL.sub(lambda text: " " * len(text.group()), source)
        pieces, position = [], 0
        for function in FUNCTION.finditer(code):
            draws = random.Random(f"{self.seed} {function['name']}")
            if function["name"] not in self.functions or draws.random() >= self.share:
                continue
            found = STATEMENT_IF.finditer(code, *function.span("body"))
            sites = [statement.span("site") for statement in found]
            count = min(-(-len(sites) // SITES_PER_EDIT), MAX_EDITS_PER_FUNCTION)
            for start, end in sorted(draws.sample(sites, count)):
                pieces += [source[position:start], draws.choice(EDITS)]
                position = end
        if not pieces:
            return source
        return "".join([DECLARATIONS, *pieces, source[position:]])
