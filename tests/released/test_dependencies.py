"""pyproject.toml declares what is imported, and constraints.txt pins what is declared."""

import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

ROOT = Path(__file__).parents[2]
SETTINGS = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
PACKAGES = SETTINGS["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]


def names(requirements):
    return {re.match(r"[\w.-]+", each)[0].lower().replace("_", "-") for each in requirements}


def declared(*extras):
    project = SETTINGS["project"]
    optional = [each for extra in extras for each in project["optional-dependencies"][extra]]
    return names(project["dependencies"] + optional) - {project["name"]}


def imported(*folders):
    modules = set()
    for file in (file for folder in folders for file in (ROOT / folder).rglob("*.py")):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                modules |= {each.name.partition(".")[0] for each in node.names}
            elif isinstance(node, ast.ImportFrom) and not node.level:
                modules.add(node.module.partition(".")[0])
    recipes = (file.stem for file in ROOT.glob("examples/recipes/*.py"))  # One imports another.
    modules -= {*sys.stdlib_module_names, *PACKAGES, *recipes, "tests", "bench"}
    installed = packages_distributions()
    return names(installed.get(module, [module])[0] for module in modules)


def test_the_product_declares_exactly_what_it_imports():
    assert imported(*PACKAGES) == declared("postgres", "mcp")


def test_all_that_the_tests_import_is_declared():
    assert imported("tests", "bench", "examples") - declared("postgres", "mcp", "dev", "bench", "fuzz") == set()


def test_all_that_the_tests_install_is_pinned():
    pins = (ROOT / "constraints.txt").read_text("utf-8").splitlines()[1:]
    assert declared("postgres", "mcp", "dev") - names(pins) == set(), "run `make constraints`"
