"""Rules about the package that the import contracts cannot hold."""

import ast
import subprocess
import sys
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


def test_what_the_first_paint_needs_imports_nothing_slow():
    slow = "pydantic msgspec psutil watchfiles tree_sitter permdash.settings.edits"
    script = f"""if True:
        import sys, permdash.cli, permdash.ui.app, permdash.ui.denials.tab
        print([name for name in {slow!r}.split() if name in sys.modules])"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[]\n"
