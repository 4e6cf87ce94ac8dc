"""Compares playproof with Storm on random models and formulas. Needs stormpy and a release build.

python tests/against_storm.py [FIRST_SEED] [MODELS]
"""

import json
import math
import random
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

BINARY = Path(__file__).resolve().parent.parent / "target" / "release" / "playproof"
# Exact arithmetic takes Storm minutes on some products. What it has answered by then is compared.
STORM_SECONDS = 3


def model(rng, kind):
    count = rng.choice([3, 5, 8, 20, 150])
    lines = [kind, f"module m s : [0..{count - 1}];"]
    rewards = []
    for state in range(count):
        for index in range(1 if kind == "dtmc" else rng.randint(1, 3)):
            is_trap = state > count * 0.7 and index == 0 and rng.random() < 0.5
            low = state if is_trap else max(0, state - rng.choice([1, 3, count]))
            targets = [rng.randrange(low, count) for _ in range(rng.randint(1, 3))]
            weights = [rng.choice([1, 1, 2, 3, 20]) for _ in targets]
            branches = " + ".join(f"{w}/{sum(weights)}:(s'={t})" for w, t in zip(weights, targets, strict=True))
            lines.append(f"[c{index}] s={state} -> {branches};")
            rewards.append(f"[c{index}] s={state} : {rng.choice([0, 0, 1, 2, 5])};")
    lines += ["endmodule", 'rewards "r"', *rewards, "mod(s,3)=1 : 1;", "endrewards"]
    for label, share in [("a", 0.7), ("b", 0.25), ("c", 0.5)]:
        holds = [f"s={state}" for state in range(count) if rng.random() < share]
        lines.append(f'label "{label}" = {" | ".join(holds) or f"s={count - 1}"};')
    return "\n".join(lines)


def ltl(rng, depth):
    if depth == 0:
        return rng.choice(['"a"', '"b"', '"c"', '!"a"', '!"b"', '!"c"'])
    a, b = ltl(rng, depth - 1), ltl(rng, rng.randrange(depth))
    shapes = ["!({0})", "X ({0})", "F ({0})", "G ({0})", "G (F ({0}))", "F (G ({0}))"]
    shapes += ["({0}) U ({1})", "({1}) U ({0})", "({0}) & ({1})", "({0}) | ({1})"]
    return rng.choice(shapes).format(a, b)


def properties(rng, kind):
    for direction in [""] if kind == "dtmc" else ["min", "max"]:
        paths = ['"a" U "b"', 'G "a"', 'X "c"', '"a" U<=4 "b"', 'F (P>=0.437 [ "a" U "b" ])']
        paths += [
            f"F ({ltl(rng, depth)})" if rng.random() < 0.2 else f"X ({ltl(rng, depth)})" for depth in [1, 2, 3, 3, 4]
        ]
        yield from (f"P{direction}=? [ {path} ]" for path in paths)
        yield from (f'R{{"r"}}{direction}=? [ {path} ]' for path in ['F "b"', "C<=5", "S"])


def storm(path, formulas):
    """Prints one value a line, in exact arithmetic. Runs in a process of its own, as Storm may abort."""
    import stormpy

    signal.alarm(STORM_SECONDS)
    program = stormpy.parse_prism_program(path)
    built = stormpy.build_model[stormpy.Rational](program)
    for formula in formulas:
        try:
            parsed = stormpy.parse_properties(formula, program)[0]
            value = str(stormpy.model_checking(built, parsed).get_value(built.initial_states[0]))
        except RuntimeError:
            value = "refused"
        print(f"value {value}", flush=True)


def as_float(text):
    above, _, below = text.partition("/")
    value = math.inf if "inf" in text else int(above) / int(below or 1)
    # In exact arithmetic, Storm writes infinity as a large number.
    return math.inf if value >= 1e11 else value


def main(first=0, count=200):
    compared = skipped = differ = 0
    for seed in range(first, first + count):
        rng, kind = random.Random(seed), ["dtmc", "mdp"][seed % 2]
        with tempfile.NamedTemporaryFile("w", suffix=".prism") as file:
            file.write(model(rng, kind))
            file.flush()
            formulas = list(properties(rng, kind))
            ours = json.loads(
                subprocess.check_output([BINARY, "check", file.name, "--json", "-p", ";".join(formulas)], timeout=20)
            )
            peer = subprocess.run(
                [sys.executable, __file__, "storm", file.name, *formulas], capture_output=True, text=True
            )
        theirs = [line.split()[1] for line in peer.stdout.splitlines() if line.startswith("value ")]
        pairs = [(result, value) for result, value in zip(ours["results"], theirs, strict=False) if value != "refused"]
        compared, skipped = compared + len(pairs), skipped + len(formulas) - len(pairs)
        for result, value in pairs:
            low, high = map(float, result["bounds"])
            if not low * (1 - 1e-15) <= as_float(value) <= high * (1 + 1e-15):
                differ += 1
                print(f"seed {seed}: {result['property']} is within {result['bounds']}, but Storm says {value}")
    print(f"{compared} compared, {differ} differ, {skipped} not answered by Storm")
    return differ > 0 or compared == 0


if __name__ == "__main__":
    if sys.argv[1:2] == ["storm"]:
        storm(sys.argv[2], sys.argv[3:])
    else:
        sys.exit(main(*map(int, sys.argv[1:])))
