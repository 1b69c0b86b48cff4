"""What import-linter passes over: imports under TYPE_CHECKING, and names taken from `checks`."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

import grimp

import gamelab.games

TOP_PACKAGES = {"", ".chance", ".charts", ".engine", ".gamedata", ".maps"}


def test_no_game_imports_in_a_circle():
    graph = grimp.build_graph("gamelab", cache_dir=None)
    # The one exception: `Ur._kernel` imports its backend when it is first called.
    graph.remove_import(
        importer="gamelab.games.ur.game", imported="gamelab.games.ur.compiled.backend"
    )
    modules = graph.find_descendants("gamelab.games")
    imports = {module: graph.find_modules_directly_imported_by(module) for module in modules}
    assert modules <= set(TopologicalSorter(imports).static_order())


def test_games_import_only_from_the_top_packages():
    sources = {
        node.module.removeprefix("gamelab")
        for path in Path(gamelab.games.__file__).parent.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.ImportFrom) and not node.level and node.module.startswith("gamelab")
    }
    assert sources <= TOP_PACKAGES
