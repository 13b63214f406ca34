"""Reads what bears on speed out of a printed statement."""

import math
import re
from collections import Counter, defaultdict

# For each buffer, how many of its loads are "scalar", "dense", "strided" and "gather".
Loads = dict[str, Counter[str]]

NAME = r"[A-Za-z_][\w.$]*"
# A ramp, a broadcast or a vector type.
VECTOR = re.compile(r"\bramp\(|\bx\d+\(|\dx\d+[()]")
MARKS = re.compile(r"[][(),\n]| in ")


def end_of(text: str, start: int) -> int:
    """Where the expression that begins at `start` ends."""
    depth = 0
    for mark in MARKS.finditer(text, start):
        if mark[0] in ("(", "["):
            depth += 1
        elif depth == 0:
            return mark.start()
        elif mark[0] in (")", "]"):
            depth -= 1
    return len(text)


def kind_of(index: str, vectors: dict[str, str]) -> str:
    """`vectors` has the kinds of the lets whose values are vectors."""
    if index in vectors:
        return vectors[index]
    if index.startswith("ramp(") and index.endswith(")"):
        base = end_of(index, len("ramp("))
        stride = end_of(index, base + 1)
        if end_of(index, stride + 1) == len(index) - 1:
            return "dense" if index[base + 1 : stride].strip() == "1" else "strided"
    is_vector = VECTOR.search(index) or any(name in vectors for name in re.findall(NAME, index))
    return "gather" if is_vector else "scalar"


def loads(statement: str) -> Loads:
    text = re.sub(r'"(?:[^"\\\n]|\\.)*"| aligned\(\d+, \d+\)|allocate \S+\[', "", statement)
    vectors: dict[str, str] = {}
    found: Loads = defaultdict(Counter)
    for match in re.finditer(rf"\blet ({NAME}) = |({NAME})\[", text):
        end = end_of(text, match.end())
        kind = kind_of(text[match.end() : end], vectors)
        if match[2]:
            if not text.startswith("] = ", end):
                # The number that makes a name unique may differ between two compiles.
                found[re.sub(r"\$\d+", "", match[2])][kind] += 1
        elif kind == "scalar":
            vectors.pop(match[1], None)
        else:
            vectors[match[1]] = kind
    return found


def worse_loads(stock: Loads, ours: Loads) -> list[str]:
    """The buffers with more gathers or fewer dense loads, both in number and as a share of their loads.

    More or fewer copies of a loop change the number alone.
    """
    worse = []
    for name, mine in ours.items():
        theirs = stock.get(name, Counter())
        for kind, sign in (("gather", 1), ("dense", -1)):
            share = mine[kind] / mine.total() - theirs[kind] / max(theirs.total(), 1)
            if sign * (mine[kind] - theirs[kind]) > 0 and sign * share > 0:
                worse.append(f"{name} {kind} {theirs[kind]}/{mine[kind]}")
    return worse


def are_alike(stock: str, ours: str) -> bool:
    """Whether they differ only in the numbers of their temporaries."""

    def renumbered(text: str) -> str:
        numbers: dict[str, int] = {}
        return re.sub(r"\bt\d+\b", lambda name: f"t{numbers.setdefault(name[0], len(numbers))}", text)

    return renumbered(stock) == renumbered(ours)


def slid_loops(statement: str) -> int:
    """The loops that start early. Stock also renames some that share no value, and guards nothing."""
    renamed = set(re.findall(r"\w \((\S+\.\$n)[,.]", statement))
    return sum(bool(re.search(rf"(if|select) ?\(.*{re.escape(loop)}", statement)) for loop in renamed)


def keeps_fixed_sizes(stock: str, ours: str) -> bool:
    """Whether each allocation's constant extents, which are what folding makes, are there and no larger."""

    def allocations(text: str) -> dict[str, tuple[int, int]]:
        worst: dict[str, tuple[int, int]] = {}
        for name, shape in re.findall(r"allocate (\S+)\[\w+((?: \* .*)?)\]", text):
            fixed = [int(extent) for extent in re.findall(r" \* (\d+)(?= \* |$)", shape)]
            size = (shape.count(" * ") - len(fixed), math.prod(fixed))
            worst[name] = max(size, worst.get(name, size))
        return worst

    theirs = allocations(stock)
    return all(size <= theirs.get(name, size) for name, size in allocations(ours).items())
