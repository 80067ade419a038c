"""Imports go one way, and what must stand in one place does."""

import ast
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
CORE = ROOT / "rust/core/src"
PACKAGE = ROOT / "python/datapith"
SUBPACKAGES = ("cli", "dask", "datasets", "io", "plot", "sklearn")


def rust_sources(folder):
    """Each file's code, without its comments and tests."""
    for path in sorted((CORE / folder).rglob("*.rs")):
        if path.name != "tests.rs":
            code = re.split(r"#\[cfg\(test\)\]\s*mod \w+ \{", path.read_text())[0]
            yield path.relative_to(CORE).as_posix(), re.sub(r"//.*", "", code)


def files_with(pattern, folder=""):
    return {name for name, code in rust_sources(folder) if re.search(pattern, code)}


def test_the_core_imports_downwards():
    assert not files_with(r"crate::(kernels|methods)", "base")
    assert not files_with(r"crate::methods", "kernels")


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
