#!/usr/bin/env python3
"""Checks the layers that docs/architecture.md describes, and prints each breach.

A crate may depend only on crates below it, and on none that it must not know. Within a crate, no
imports may run in a circle between its top-level modules, or between the folders of one folder.
"""

import graphlib
import json
import re
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path

#: Our crates from the top down, without their prefix `cake-`.
LAYERS = [
    "python",
    "coordinator",
    "worker",
    "service",
    "client",
    "experiment",
    "league",
    "report",
    "scheduler",
    "store",
    "plan",
    "telemetry",
    "runner",
    "proto",
    "game",
]
#: What a crate must not name in its manifest, although the order above would allow it.
NOT_DIRECTLY = {
    "python": {"clap"},
    "coordinator": {"rusqlite"},
    "client": {"cake-store"},
    "proto": {"cake-game"},
}
#: What a crate must not be built with at all, with all of its features on.
NOT_AT_ALL = {
    "coordinator": {"cake-worker"},
    "worker": {"cake-plan", "rusqlite"},
    "service": {"clap", "signal-hook", "indicatif"},
    "client": {"clap", "axum"},
    "experiment": {"clap", "signal-hook", "indicatif", "axum", "ureq"},
    "report": {"cake-scheduler"},
    "runner": {"tokio", "lapin", "clap"},
}

USE = re.compile(r"^\s*(?:pub\S* )?use (\w[\w\s:{},*]*);", re.MULTILINE)

#: The path of a module or an item from its crate's root.
ModulePath = tuple[str, ...]


def cargo(*args: str) -> str:
    return subprocess.run(["cargo", *args], check=True, stdout=subprocess.PIPE, text=True).stdout


def wrong_dependencies(crate: str, direct: set[str], built_with: set[str]) -> set[str]:
    above = {f"cake-{name}" for name in LAYERS[: LAYERS.index(crate)]}
    not_directly = above | NOT_DIRECTLY.get(crate, set())
    return (direct & not_directly) | (built_with & NOT_AT_ALL.get(crate, set()))


def product_code(source: str) -> str:
    """Removes comments, and the module of tests that ends a file."""
    source = re.split(r"^#\[cfg\(test\)\]\nmod \w+ \{", source, flags=re.MULTILINE)[0]
    return re.sub(r"^\s*//.*$", "", source, flags=re.MULTILINE)


def paths_in_use(tree: str) -> Iterator[ModulePath]:
    """Spells out a tree such as `a::{b, c::{d, e}}`."""
    prefixes: list[ModulePath] = [()]
    path: ModulePath = ()
    for token in re.findall(r"\w+|[{},]", re.sub(r"\bas\s+\w+", "", tree) + ","):
        if token == "{":
            prefixes.append(prefixes[-1] + path)
        elif token not in ",}":
            path += (token,)
            continue
        elif path:
            yield prefixes[-1] + path
        if token == "}":
            prefixes.pop()
        path = ()


class Crate:
    """The modules of one crate, with the paths that each of them names."""

    def __init__(self, sources: Mapping[str, str]) -> None:
        """`sources` has the text of each file, by its path below `src`."""
        self.code: dict[ModulePath, str] = {}
        self.folders: set[ModulePath] = set()
        for file, source in sources.items():
            module = Path(file).with_suffix("").parts
            self.folders.add(module[:-1])
            if file != "main.rs" and not any(part.endswith("tests") for part in module):
                is_folder = module[-1] == "mod" or module == ("lib",)
                self.code[module[:-1] if is_folder else module] = product_code(source)
        #: What each name stands for that a module has imported, and that others can take from it.
        self.imported = {
            (*module, path[-1]): path for module in self.code for path in self.uses(module)
        }

    def absolute(self, module: ModulePath, path: ModulePath) -> ModulePath | None:
        """Gives `None` for a path into another crate."""
        path = tuple(part for part in path if part != "self")
        if path[0] == "crate":
            return path[1:]
        if path[0] != "super" and (*module, path[0]) not in self.code:
            return None
        steps_up = path.count("super")
        return module[: len(module) - steps_up] + path[steps_up:]

    def uses(self, module: ModulePath) -> Iterator[ModulePath]:
        for tree in USE.findall(self.code[module]):
            for path in paths_in_use(tree):
                if found := self.absolute(module, path):
                    yield found

    def named_by(self, module: ModulePath) -> Iterator[ModulePath]:
        """Gives each path that a module names, followed to where its item is defined."""
        inline = re.findall(r"\b(?:crate|super)(?:::\w+)+", self.code[module])
        paths = [self.absolute(module, tuple(path.split("::"))) for path in inline]
        for path in filter(None, [*self.uses(module), *paths]):
            seen = set()
            while path in self.imported and path not in self.code and path not in seen:
                seen.add(path)
                path = self.imported[path]
            yield path

    def circles(self) -> Iterator[list[str]]:
        """Gives one circle for each folder that has any."""
        graphs: dict[ModulePath, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
        for module in self.code:
            for path in self.named_by(module):
                pairs = enumerate(zip(module, path, strict=False))
                depth = next((depth for depth, (ours, theirs) in pairs if ours != theirs), None)
                if depth is None:
                    continue
                ends = {module[: depth + 1], path[: depth + 1]}
                if ends <= (self.code.keys() if depth == 0 else self.folders):
                    user = "/".join(module[: depth + 1])
                    graphs[module[:depth]]["/".join(path[: depth + 1])].add(user)
        for graph in graphs.values():
            try:
                graphlib.TopologicalSorter(graph).prepare()
            except graphlib.CycleError as error:
                yield error.args[1]


def breaches() -> Iterator[str]:
    metadata = json.loads(cargo("metadata", "--no-deps", "--format-version=1"))
    for package in metadata["packages"]:
        name = package["name"]
        crate = name.removeprefix("cake-")
        if crate in ("tests", "benches", "fuzz"):
            continue
        if crate not in LAYERS:
            yield f"{name} has no place among the layers"
            continue
        direct = {one["name"] for one in package["dependencies"] if one["kind"] != "dev"}
        tree = cargo("tree", "-p", name, "--all-features", "--edges=normal", "--prefix=none")
        built_with = {line.split()[0] for line in tree.splitlines()}
        for wrong in sorted(wrong_dependencies(crate, direct, built_with)):
            yield f"{name} must not depend on {wrong}"
        folder = Path(package["manifest_path"]).with_name("src")
        sources = {str(file.relative_to(folder)): file.read_text() for file in folder.rglob("*.rs")}
        for circle in Crate(sources).circles():
            yield f"in {name}, imports run in a circle: {' uses '.join(circle)}"


def main() -> int:
    found = list(breaches())
    print("\n".join(found) or "The layers hold.")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
