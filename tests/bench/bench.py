#!/usr/bin/env python3
"""Times nv50cc through each interface, beside Mesa's nv50 driver where that does the same job.

Everything runs on one core. A time is the fastest of several, in microseconds.
"""

import argparse
import contextlib
import csv
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import chart
import families

HERE = Path(__file__).resolve().parent
EXAMPLES = HERE.parent.parent / "examples"
REPEATS = 9
MISS_AND_HIT: dict[str, list[str]] = {"miss": ["--no-cache"], "cache hit": []}
MOST_GROWTH = 13

Row = dict[str, str]


def table(title: str, header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    cells = [[f"{cell:,.0f}" if isinstance(cell, float) else str(cell) for cell in row]
             for row in (header, *rows)]
    widths = [max(len(row[i]) for row in cells) for i in range(len(header))]
    print(f"\n{title}")
    for name, *figures in cells:
        print(name.ljust(widths[0]), *(cell.rjust(width + 1)
                                       for cell, width in zip(figures, widths[1:])), flush=True)


def rows_of(command: Sequence[object], **env: object) -> list[Row]:
    output = subprocess.check_output([str(word) for word in command], text=True,
                                     env=os.environ | {name: str(env[name]) for name in env})
    return list(csv.DictReader(output.splitlines(), delimiter="\t"))


def program_times(rows: list[Row]) -> list[float]:
    refused = [row["file"] for row in rows if row["status"] == "failed"]
    if refused:
        sys.exit(f"bench: {refused[0]} was refused")
    return list({row["file"]: float(row["program_us"]) for row in rows}.values())


def as_program(fragment: str, vertex: str) -> str:
    return f"[vertex shader]\n{vertex}\n[fragment shader]\n{fragment}"


def generated(fragment: str) -> str:
    return as_program(fragment, "#version 130\nout vec4 v;\n"
                                "void main() { gl_Position = gl_Vertex; v = gl_Color; }")


class Bench:
    def __init__(self, build: Path, scratch: Path) -> None:
        self.build = build
        self.scratch = scratch
        self.cli = build / "bin/nv50cc"
        self.peer = [HERE / "with-mesa", "nv50", build / "bench/mesa-compile"]
        os.environ.update(NV50CC_SERVER="private", NV50CC_CACHE_DIR=str(scratch / "cache"))

    def save(self, name: str, text: str) -> Path:
        (self.scratch / name).write_text(text)
        return self.scratch / name

    def stats(self, *arguments: object) -> list[float]:
        return program_times(rows_of([self.cli, "stats", "-j", 1, *arguments]))

    def mesa(self, files: Sequence[Path], repeats: int, cached: bool) -> list[float]:
        env = {"MESA_SHADER_CACHE_DIR": self.scratch / "mesa",
               "MESA_SHADER_CACHE_DISABLE": "false" if cached else "true"}
        if cached:
            rows_of([*self.peer, *files], **env)
        return program_times(rows_of([*self.peer, "-n", repeats, *files], **env))

    def phases(self, file: Path) -> Row:
        return rows_of([self.build / "bench/in-process", "--phases", "-n", REPEATS, file])[0]

    def process_us(self, server: object, *arguments: object) -> float:
        command = [str(word) for word in (self.cli, "compile", "-o", "/dev/null", *arguments)]
        times = []
        for _ in range(REPEATS):
            start = time.perf_counter()
            subprocess.run(command, env=os.environ | {"NV50CC_SERVER": str(server)}, check=True)
            times.append((time.perf_counter() - start) * 1e6)
        return min(times)

    @contextlib.contextmanager
    def daemon(self) -> Iterator[Path]:
        socket = self.scratch / "socket"
        command = [self.build / "bin/nv50ccd", "--listen", socket, "--workers", "1"]
        with subprocess.Popen([str(word) for word in command], stderr=subprocess.DEVNULL) as daemon:
            while not socket.exists() and daemon.poll() is None:
                time.sleep(0.01)
            try:
                yield socket
            finally:
                daemon.terminate()

    def inputs(self) -> dict[str, Path]:
        sources = {
            "tiny": as_program(
                "void main() { gl_FragColor = gl_Color; }\n",
                "void main() { gl_Position = gl_Vertex; gl_FrontColor = gl_Color; }"),
            "usual": as_program((EXAMPLES / "lighting.frag").read_text(),
                                (EXAMPLES / "lighting.vert").read_text()),
            "huge": generated(families.selects(1000)),
        }
        files = {}
        for size, text in sources.items():
            files[f"{size} GLSL"] = glsl = self.save(f"{size}.shader_test", text)
            for form in ("ir", "tgsi"):
                listing = subprocess.check_output([self.cli, "compile", "--emit", form, glsl],
                                                  text=True)
                files[f"{size} {form.upper()}"] = self.save(f"{size}.{form}", listing)
        return files

    def disk_hit_us(self, file: Path) -> float:
        """Each copy is stored by one daemon, and asked of the next just once."""
        copies = [self.save(f"copy{i}-{file.name}", file.read_text() + "\n" * (i + 1))
                  for i in range(REPEATS)]
        self.stats(*copies)
        return min(self.stats(*copies))

    def interfaces(self) -> None:
        files = self.inputs()
        library = []
        for name, file in files.items():
            mesa = [self.mesa([file], 3, cached)[0] if "GLSL" in name else "-"
                    for cached in (False, True)]
            library.append([name, self.stats("--no-cache", "-n", REPEATS, file)[0],
                            self.stats("-n", REPEATS, file)[0], self.disk_hit_us(file), *mesa])
        table("The library, round trip",
              ["input", "miss", "memory hit", "disk hit", "Mesa miss", "Mesa disk hit"], library)

        with self.daemon() as socket:
            table("nv50cc compile, whole process",
                  ["input", "daemon miss", "daemon hit", "private miss", "private disk hit"],
                  [[name, *(self.process_us(server, *flags, file)
                            for server in (socket, "private") for flags in MISS_AND_HIT.values())]
                   for name, file in files.items()])

        columns = ["read_us", "link_us", "back_end_us", "total_us"]
        table("The compiler alone, by phase",
              ["input", "read", "link and TGSI", "back end", "total"],
              [[name, *(float(row[column]) for column in columns)]
               for name, row in ((name, self.phases(file)) for name, file in files.items())])

    def scaling(self) -> bool:
        rows = []
        worst = 0.0
        for family, n in families.FAMILIES:
            files = [self.save(f"{size}.shader_test", generated(family(size)))
                     for size in (n, 10 * n)]
            times = self.stats("--no-cache", "-n", REPEATS, *files)
            memory = [float(self.phases(file)["memory_kib"]) for file in files]
            growth = [large / small for small, large in (times, memory)]
            worst = max(worst, *growth)
            rows.append([family.__name__.replace("_", " "), n, *times, f"{growth[0]:.1f}",
                         memory[1], f"{growth[1]:.1f}"])
        table("Growth from n to 10n",
              ["family", "n", "time at n", "at 10n", "growth", "KiB at 10n", "growth"], rows)
        return worst <= MOST_GROWTH

    def spills(self) -> None:
        cases = [(f"{vectors} vectors {kind.__name__.replace('_', ' ')}", kind(vectors))
                 for kind in families.SPILLERS for vectors in (34, 36, 40, 48, 64)]
        rows = []
        for name, text in cases:
            file = self.save("spill.shader_test", generated(text))
            mesa = rows_of([*self.peer, file])[-1]
            ours = rows_of([self.cli, "stats", file])[-1]
            rows.append([name, *(row[column] if row["status"] == "ok" else "fails"
                                 for column in ("local", "instructions") for row in (mesa, ours))])
        table("More live values than registers",
              ["shader", "Mesa l[] bytes", "ours", "Mesa instructions", "ours"], rows)

    def passes(self, folder: Path) -> None:
        files = sorted(folder.rglob("*.shader_test"))

        def totals(*flags: str) -> list[int]:
            rows = rows_of([self.build / "bench/in-process", *flags, *files])
            return [sum(int(row[column]) for row in rows)
                    for column in ("instructions", "gprs", "bytes")]

        listing = subprocess.check_output([self.cli, "compile", "--list-passes"], text=True)
        optional = [line.split()[0] for line in listing.splitlines() if "cannot be" not in line]
        usual = totals()
        rows = [[name, *(f"{(without / whole - 1):+.1%}" for without, whole in zip(sums, usual))]
                for name in optional if (sums := totals("--disable-pass", name)) != usual]
        table(f"{folder.name} without each pass",
              ["pass", "instructions", "registers", "bytes"], rows)

    def corpus(self, folders: Sequence[Path], svg: Path) -> None:
        jobs = []
        for folder in folders:
            files = sorted(folder.rglob("*.shader_test"))
            for job, flags in MISS_AND_HIT.items():
                mesa = sum(self.mesa(files, 3, cached=not flags)) / 1e3
                ours = sum(self.stats(*flags, "-n", 3 if flags else 4, *files)) / 1e3
                jobs.append((f"{folder.name} ({len(files):,}), {job}", mesa, ours))
        table("Whole corpora, in milliseconds", ["programs", "Mesa", "nv50cc", "times faster"],
              [[name, mesa, ours, f"{mesa / ours:.1f}"] for name, mesa, ours in jobs])
        svg.write_text(chart.draw("GLSL to Tesla code, all programs, one core", jobs))
        print(f"\nThe chart is in {svg}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--only", choices=["interfaces", "scaling", "spills", "passes", "corpus"])
    parser.add_argument("folders", nargs="*", type=Path, help="folders of .shader_test files")
    arguments = parser.parse_args()
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})

    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(arguments.build.resolve(), Path(scratch))
        if arguments.only in (None, "interfaces"):
            bench.interfaces()
        is_linear = arguments.only not in (None, "scaling") or bench.scaling()
        if arguments.only in (None, "spills"):
            bench.spills()
        if arguments.only in (None, "passes") and arguments.folders:
            bench.passes(arguments.folders[0])
        if arguments.only in (None, "corpus"):
            own = Path(scratch, "examples")
            own.mkdir()
            bench.inputs()["usual GLSL"].rename(own / "lighting.shader_test")
            bench.corpus(arguments.folders or [own], arguments.build / "speed.svg")
    if not is_linear:
        print(f"bench: a family grew more than {MOST_GROWTH} times", file=sys.stderr)
    return 0 if is_linear else 1


if __name__ == "__main__":
    sys.exit(main())
