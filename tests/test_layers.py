"""Imports go one way, and what must stand in one place does."""

import ast
import re
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
CORE = ROOT / "rust/core/src"
PACKAGE = ROOT / "python/datapith"
LAYERS = ("base", "data", "kernels", "prepare", "measure", "assess", "methods")
SUBPACKAGES = ("cli", "dask", "datasets", "io", "plot", "sklearn")


def rust_sources(folder):
    """Each file's code, without its comments and tests."""
    for path in sorted((CORE / folder).rglob("*.rs")):
        if path.name != "tests.rs":
            code = re.split(r"#\[cfg\(test\)\]\s*mod \w+ \{", path.read_text())[0]
            yield path.relative_to(CORE).as_posix(), re.sub(r"//.*", "", code)


def files_with(pattern, folder=""):
    return {name for name, code in rust_sources(folder) if re.search(pattern, code)}


@pytest.mark.parametrize("layer", LAYERS[:-1])
def test_the_core_imports_downwards(layer):
    above = "|".join(LAYERS[LAYERS.index(layer) + 1 :])
    assert not files_with(rf"crate::({above})::", layer)


def test_no_kernel_or_measurement_writes_a_note():
    assert not files_with(r"\bNote\b", "kernels") | files_with(r"\bNote\b", "measure")


def test_only_one_file_uses_rayon():
    assert files_with(r"\brayon::") == {"base/parallel.rs"}


def imported_parts(path):
    """The parts of the package that a module imports as it loads."""
    here = path.relative_to(PACKAGE).parts[:-1]
    for node in ast.parse(path.read_text()).body:
        if isinstance(node, ast.ImportFrom) and node.level > len(here):
            yield from [node.module.split(".")[0]] if node.module else (n.name for n in node.names)


@pytest.mark.parametrize("path", sorted(PACKAGE.rglob("*.py")), ids=lambda path: path.stem)
def test_the_package_imports_downwards(path):
    is_command = path.relative_to(PACKAGE).parts[0] in ("cli", "__main__.py")
    allowed = set(SUBPACKAGES) if is_command else set()
    assert set(imported_parts(path)) & set(SUBPACKAGES) <= allowed


def imports_that_run(node):
    """Lazy ones too, but not those that only a type checker follows."""
    if isinstance(node, ast.ImportFrom) and node.level:
        yield node
    elif not (isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"):
        for child in ast.iter_child_nodes(node):
            yield from imports_that_run(child)


def imported_files(path):
    for node in imports_that_run(ast.parse(path.read_text())):
        source = path.parents[node.level - 1].joinpath(*(node.module or "").split("."))
        for name in node.names:
            places = (source / name.name, source)
            files = (file for at in places for file in (at.with_suffix(".py"), at / "__init__.py"))
            if not (source / name.name / "__init__.pyi").exists():
                yield from [file for file in files if file.exists()][:1]


def test_the_package_has_no_import_circle():
    graph = {path: set(imported_files(path)) for path in PACKAGE.rglob("*.py")}
    assert PACKAGE / "plot/__init__.py" in graph[PACKAGE / "_results/base.py"]
    TopologicalSorter(graph).prepare()
