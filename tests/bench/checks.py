"""`permdash check` on long lists of rules."""

import itertools

from bench.timing import show

_RULES = {
    "mixed": (
        *("Bash(tool{0} run *)", "Bash(make -j 4 t{0} *)", "Bash(git log -{0})"),
        *("Read(src/m{0}/**)", "mcp__s{0}__get"),
    ),
    "one prefix": ("Bash(git -C a log t{0} *)", "Bash(git -C a log x{0})", "Bash(git -C a log * s{0})"),
    "one folder": ("Read(a/b/**/*.x{0})", "Edit(a/b/c/m{0}/**)", "Read(a/b/c/m{0}.py)"),
    "all faulty": (
        *("Bash(do zork {0})", "Bash(make t{0} :*)", "Bash(rm -r c{0}/:*)"),
        *("Write(a/m{0})", "Bash(./m{0}.sh)"),
    ),
}
_SIZES = (5_000, 50_000)


def _filled(shapes, number):
    return [shape.format(each) for each, shape in zip(range(number), itertools.cycle(shapes))]


def _check(bench, rules):
    bench.world.write(
        "local", {"permissions": {"allow": rules[::2], "ask": rules[1::4], "deny": rules[3::4]}}
    )
    return bench.time(lambda: bench.permdash("check"), repeats=1)


def measure(bench):
    world = bench.world
    world.install_program("cat", 'exec /bin/cat "$@"')
    world.install_fake_client()
    for name, shapes in _RULES.items():
        small, large = (_check(bench, _filled(shapes, number)) for number in _SIZES)
        show(f"check, {_SIZES[0]:,} rules, {name}", small)
        show(
            f"check, {_SIZES[1]:,} rules, {name}",
            large,
            f"{large.cpu / small.cpu:.1f}× the CPU for 10× the rules",
        )
