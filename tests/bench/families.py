"""Fragment shaders that grow along one axis each, for measuring how cost grows with them."""

from collections.abc import Callable, Iterable

HEADER = "#version 130\nuniform vec4 u[8];\nuniform int k;\nin vec4 v;\nout vec4 color;\n"


def shader(outside: Iterable[str], inside: Iterable[str]) -> str:
    body = "\n".join(inside)
    return HEADER + "\n".join(outside) + f"\nvoid main() {{\nvec4 s = v;\n{body}\ncolor = s;\n}}\n"


def long_expression(n: int) -> str:
    terms = " + ".join(f"v.{'xyzw'[i % 4]} * {i + 2}.5" for i in range(n))
    return shader([], [f"s.x = {terms};"])


def temporaries(n: int) -> str:
    steps = (f"float t{i + 1} = t{i} * v.y + t{max(i - 3, 0)};" for i in range(n))
    return shader([], ["float t0 = v.x;", *steps, f"s.x = t{n};"])


def functions(n: int) -> str:
    definitions = (f"float f{i}(float x) {{ return x * x + {i}.5; }}" for i in range(n))
    return shader(definitions, (f"s.x = f{i}(s.x);" for i in range(n)))


def uniforms(n: int) -> str:
    return shader((f"uniform float w{i};" for i in range(n)),
                  (f"s.x = s.x * s.x + w{i};" for i in range(n)))


def macros(n: int) -> str:
    return shader((f"#define M{i}(x) ((x) * (x) + {i}.5)" for i in range(n)),
                  (f"s.x = M{i}(s.x);" for i in range(n)))


def branches(n: int) -> str:
    return shader(["uniform sampler2D t;"],
                  (f"if (s.x > {i}.5) s.x += texture(t, s.xy).x; else s.y -= s.x;"
                   for i in range(n)))


def branching_temporaries(n: int) -> str:
    """Every one of them starts as a copy of the same value."""
    return shader(["uniform sampler2D t;"],
                  (f"float t{i} = v.x; if (s.x > {i}.5) t{i} = texture(t, s.xy).x; s.x += t{i};"
                   for i in range(n)))


def selects(n: int) -> str:
    return shader([], (f"if (s.x > {i}.5) s.x *= s.y; else s.y -= s.x;" for i in range(n)))


def stores(n: int) -> str:
    steps = (f"a[{i % 64}] = s.x; s.x = s.x * s.x + a[{i * 7 % 64 if i > 64 else 0}];"
             for i in range(n))
    return shader([], ["float a[64];", *steps, "s.y = a[k];"])


def unrolled_loops(n: int) -> str:
    return shader([], (f"for (int i = 0; i < 8; i++) s.x = s.x * s.x + u[i].{'xyzw'[j % 4]};"
                       for j in range(n // 8)))


def loops(n: int) -> str:
    return shader([], (f"for (int i = 0; i < k; i++) s.x = s.x * s.y + {j}.5;" for j in range(n)))


def register_pressure(n: int) -> str:
    """Each value is made from the one before, and wanted again in the opposite order."""
    made = (f"float t{i + 1} = t{i} * t{i} + v.y;" for i in range(n))
    used = (f"s.x = s.x * t{i} + s.x;" for i in range(n, 0, -1))
    return shader([], ["float t0 = v.x;", *made, *used])


def round_a_loop(n: int, step: Callable[[int], str]) -> str:
    return shader([], [*(f"vec4 t{i} = v * {i + 1}.5;" for i in range(n)),
                       "for (int i = 0; i < k; i++) {", *map(step, range(n)), "}",
                       *(f"s += t{i} * u[{i % 8}];" for i in range(n))])


def each_updated(n: int) -> str:
    return round_a_loop(n, lambda i: f"t{i} = t{i} * u[0] + v;")


def each_fed_by_the_next(n: int) -> str:
    return round_a_loop(n, lambda i: f"t{i} = t{i} * u[0] + t{(i + 1) % n};")


def only_read(n: int) -> str:
    return round_a_loop(n, lambda i: f"s = s * t{i} + v;")


# Shaders that keep n vectors live round a loop.
SPILLERS: list[Callable[[int], str]] = [each_updated, each_fed_by_the_next, only_read]

# Each with an n whose tenfold still fits the chip's limits.
FAMILIES: list[tuple[Callable[[int], str], int]] = [
    (long_expression, 1000),
    (temporaries, 1000),
    (functions, 1000),
    (uniforms, 1000),
    (macros, 1000),
    (branches, 400),
    (branching_temporaries, 300),
    (selects, 500),
    (stores, 500),
    (unrolled_loops, 1000),
    (loops, 400),
    (register_pressure, 800),
]
