"""What self-gravity, particles and incompressible flow cost."""

from collections.abc import Iterator

from .harness import ONE_CORE, STANDARD_CASE, Bench, Side, on_core, run

CELLS = 128
FORCED = """
model = "{model}"
grid.cells = {cells}
parameters = {{ nu = {nu}, eta = {nu}{more} }}
initial.u = {{ rms = 0.1, shell = [1, 16], slope = -1.67 }}
initial.a = {{ rms = 0.05, shell = [1, 16], slope = -1.67, of = "curl" }}
forcing = {{ amplitude = 0.02, shell = [1, 2] }}
time.steps = 1000
"""


def self_gravity(bench: Bench) -> Iterator[str]:
    bare, heavy = bench.medians(bench.one_core(), bench.one_core('model=["mhd","self_gravity"]'))
    yield f"self-gravity adds {heavy / bare - 1:.0%} ({heavy:.1f} and {bare:.1f} ns)"


def particles(bench: Bench) -> Iterator[str]:
    def side(model: str, count: int, *more: str) -> Side:
        # A named case is timed by its mean step, and sixteen steps hold two sorts.
        words = (f'model=["mhd","{model}"]', f"particles.count={count}", *more)
        return bench.one_core(STANDARD_CASE, *words, steps=16)

    usual = CELLS**3 // 8
    bare, few, many, dust, heavy = bench.medians(
        bench.one_core(STANDARD_CASE, steps=16),
        side("tracers", usual),
        side("tracers", 10 * usual),
        side("dust", usual),
        side("dust", usual, "parameters.dust_density=0.1"),
    )
    yield f"a tracer for every eight cells adds {few / bare - 1:.0%} ({few:.1f} and {bare:.1f} ns)"
    yield f"ten times as many add {(many - bare) / (few - bare):.1f} times as much ({many:.1f} ns)"
    yield f"as much dust adds {dust / bare - 1:.0%}, and with back-reaction {heavy / bare - 1:.0%}"


def incompressible(bench: Bench) -> Iterator[str]:
    """Both start from the same turbulence at Mach 0.1, with a mesh Reynolds number near 10."""

    def side(model: str, more: str = "") -> Side:
        case = bench.workplace / f"{model}.toml"
        case.write_text(FORCED.format(model=model, cells=CELLS, nu=1.5e-3, more=more))
        check = [*on_core(-1), str(bench.larmor), "check", str(case), *ONE_CORE]
        dt = float(run(check).output.split("time step")[1].split()[0])
        step = bench.one_core(str(case))
        return lambda: step() / dt

    slow, fast = bench.medians(side("mhd", ", entropy = false"), side("incompressible_mhd"))
    yield f"incompressible_mhd reaches a given time {slow / fast:.1f} times as fast as mhd"
