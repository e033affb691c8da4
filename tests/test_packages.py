"""Rules about the package that the import contracts cannot hold."""

import ast
from collections import Counter
from pathlib import Path

import permdash

SOURCES = {path: ast.parse(path.read_bytes()) for path in Path(permdash.__file__).parent.rglob("*.py")}


def test_no_package_imports_its_own_modules():
    """Two threads that import such a package and one of its modules at once can get half a module."""
    importing = [
        path
        for path, tree in SOURCES.items()
        if path.name == "__init__.py"
        and any(isinstance(node, ast.Import | ast.ImportFrom) for node in tree.body)
    ]
    assert importing == []


def test_no_two_classes_share_a_name():
    names = Counter(
        node.name for tree in SOURCES.values() for node in tree.body if isinstance(node, ast.ClassDef)
    )
    assert [name for name, count in names.items() if count > 1] == []
