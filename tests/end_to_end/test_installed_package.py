"""The package as users get it: from a wheel or a git URL, in an environment outside the checkout."""

import ast
import re
import shutil
import subprocess
import sys
import sysconfig
import tomllib
import venv
import zipfile
from importlib.metadata import packages_distributions
from pathlib import Path
from xml.etree import ElementTree

import pytest

from tests.support.command import arbigent
from tests.support.needs import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
PACKAGE_FOLDERS = PROJECT["tool"]["setuptools"]["package-dir"]
PASSWORD = re.search(r"SHOP_PASSWORD := (\S+)", (ROOT / "Makefile").read_text())[1]


def run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, timeout=200)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def tree(tmp_path_factory):
    """A repository of the checkout's files as they are now, less what git ignores."""
    copy = tmp_path_factory.mktemp("tree")
    names = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT).split("\0")
    for name in names:
        if (ROOT / name).is_file():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy / name)
    git = "git", "-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"
    for arguments in (["init"], ["add", "."], ["commit", "-m", "Tree"]):
        run(*git, *arguments, cwd=copy)
    return copy


@pytest.fixture(scope="module")
def wheel(tree, tmp_path_factory):
    """Built by way of the source distribution, so that it too is complete."""
    folder = tmp_path_factory.mktemp("dist")
    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, cwd=tree)
    (built,) = folder.glob("*.whl")
    return built


def shipped_files(tree):
    """From each file's name in a wheel to its source."""
    return {
        Path(*package.split("."), path.relative_to(tree / folder)).as_posix(): path
        for package, folder in PACKAGE_FOLDERS.items()
        for path in (tree / folder).rglob("*")
        if path.is_file() and "__pycache__" not in path.parts and not path.is_relative_to(tree / "docs/images")
    }


def install(requirement, folder):
    """Into a new environment that borrows our dependencies, but not our editable install. Gives its `arbigent`."""
    venv.create(folder)
    python = folder / "bin/python"
    (packages,) = folder.glob("lib/*/site-packages")
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    offline = "--no-deps", "--no-index", "--no-build-isolation", "--no-compile", "--ignore-installed"
    run(python, "-m", "pip", "install", *offline, requirement, cwd=folder)
    assert run(python, "-c", "import arbigent; print(arbigent.__file__)", cwd=folder).startswith(str(packages))
    return folder / "bin/arbigent"


def test_the_wheel_holds_exactly_the_trees_files(tree, wheel):
    with zipfile.ZipFile(wheel) as archive:
        assert {name for name in archive.namelist() if ".dist-info/" not in name} == shipped_files(tree).keys()


def test_the_manual_is_in_the_wheel(tree, wheel, tmp_path):
    printed = arbigent("guide", "routes", cwd=tmp_path, program=install(wheel, tmp_path / "environment"), code=0)
    assert printed.out == (tree / "docs/routes.md").read_text(encoding="utf-8")


def test_every_package_that_is_imported_is_declared(tree):
    def normal(name):
        return re.match(r"[\w.-]+", name)[0].lower().replace("_", "-")

    extras = {name: listed for name, listed in PROJECT["project"]["optional-dependencies"].items() if name != "dev"}
    # Only pytest imports the plugin.
    declared = {"pytest", *map(normal, [*PROJECT["project"]["dependencies"], *sum(extras.values(), [])])}  # noqa: RUF017
    imported = set()
    for source in shipped_files(tree).values():
        for node in ast.walk(ast.parse(source.read_bytes())) if source.suffix == ".py" else ():
            if isinstance(node, ast.Import):
                imported.update(alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                imported.add(node.module.partition(".")[0])
    providers = packages_distributions()
    foreign = imported - sys.stdlib_module_names - PACKAGE_FOLDERS.keys()
    assert {name for name in foreign if declared.isdisjoint(map(normal, providers.get(name, ())))} == set()


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_example_runs_with_no_key(source, tree, wheel, tmp_path):
    program = install(wheel if source == "wheel" else f"git+{tree.as_uri()}", tmp_path / "environment")
    shop = shutil.copytree(tree / "examples/shop", tmp_path / "shop")
    arbigent("compile", "--strict", cwd=shop, program=program, code=0)
    flags = "--routes", "frozen", "--maestro-engine", "builtin"
    arbigent("run", *flags, cwd=shop, env={"SHOP_PASSWORD": PASSWORD}, program=program, code=0)
    cases = list(ElementTree.parse(shop / "arbigent-result/junit.xml").iter("testcase"))
    assert cases and not [case for case in cases for verdict in ("failure", "error") if case.find(verdict) is not None]
    assert (shop / "arbigent-result/report.html").stat().st_size
