"""Third-party web apps to test on. `make subjects` installs them under .tools/; each is served on loopback.

with subjects.todomvc() as url: ...          # f"{url}/examples/vanillajs/"
with subjects.django_admin("5.2") as url: ...  # f"{url}/admin/", with a database of its own
with subjects.miniwob() as url: ...          # f"{url}/miniwob/login-user.html"
with subjects.wagtail() as url: ...          # f"{url}/admin/", with the same account as Django's admin
with subjects.jupyterlab() as url: ...       # f"{url}/lab?token={JUPYTER_TOKEN}"

`python -m tests.support.subjects wagtail --data FOLDER --port 8860` serves one of the last two until it is stopped.
"""

import argparse
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import tarfile
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import psutil

from tests.support import needs

FOLDER = needs.ROOT / ".tools/subjects"
DJANGO_VERSIONS = ("3.2", "4.2", "5.2")
DJANGO_USER = "admin"
DJANGO_PASSWORD = "test-only-password"
JUPYTER_TOKEN = "test-only-token"

_INSTALL_S = 600
_START_S = 90


def todomvc():
    return serving(todomvc_folder())


def todomvc_folder():
    return _installed("todomvc") / "package"


def widgets():
    """Inputmask, React with react-window, and AG Grid, as one script each."""
    return serving(_installed("widgets"))


def playwright_for_firefox():
    """A folder for PYTHONPATH. Later releases send a command that no released Firefox knows."""
    return _installed("playwright-1.63")


def miniwob():
    return serving(_installed("miniwob") / "miniwob/html")


@contextmanager
def django_admin(version="5.2", database=None):
    """`database` is where to keep its SQLite file, for a caller that wants to look into it."""
    site = _installed(f"django-{version}")
    with tempfile.TemporaryDirectory() as scratch:
        database = str(shutil.copy(site / "db.sqlite3", database or scratch))
        with _django(site, free_port(), SUBJECT_DATABASE=database) as url:
            yield url


@contextmanager
def wagtail(data=None, port=None):
    """It has an Author snippet and four pages under Home. A `data` folder keeps the database and the uploads."""
    site = _installed("wagtail")
    with _data_folder(data) as folder:
        if not (folder / "db.sqlite3").exists():
            shutil.copy(site / "db.sqlite3", folder)
        with _django(site, port or free_port(), SUBJECT_DATA=str(folder)) as url:
            yield url


@contextmanager
def jupyterlab(data=None, port=None):
    """A `data` folder keeps the user's files, in `files/`, and the settings and the layout."""
    site, port = _installed("jupyterlab"), port or free_port()
    with _data_folder(data) as folder:
        (folder / "files").mkdir(exist_ok=True)
        env = _env(
            site,
            JUPYTERLAB_DIR=str(site / "packages/share/jupyter/lab"),
            JUPYTER_PATH=str(site / "packages/share/jupyter"),
            JUPYTER_CONFIG_PATH=str(site / "packages/etc/jupyter"),
            JUPYTER_CONFIG_DIR=str(folder / "config"),
            JUPYTER_DATA_DIR=str(folder / "state"),
            IPYTHONDIR=str(folder / "ipython"),
        )
        options = (
            "--no-browser",
            "--allow-root",
            "--ip=127.0.0.1",
            f"--port={port}",
            "--port-retries=0",
            f"--IdentityProvider.token={JUPYTER_TOKEN}",
            "--FileContentsManager.delete_to_trash=False",
            "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
            # The usual manager lists the extensions on PyPI.
            "--LabApp.extension_manager=readonly",
        )
        with _running("JupyterLab", ("-m", "jupyterlab", *options), port, folder / "files", env) as url:
            yield url


@contextmanager
def serving(folder, handler=None):
    """Serve a folder on a free port; gives the URL, without a closing slash."""
    with _Server(("127.0.0.1", 0), partial(handler or _QuietHandler, directory=str(folder))) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class _Server(ThreadingHTTPServer):
    # With the default of 5, a page of many scripts waits a second for each connection that was dropped.
    request_queue_size = 128


class _QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@contextmanager
def _data_folder(kept):
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(kept or scratch).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        yield folder


def _django(site, port, **variables):
    arguments = "manage.py", "runserver", "--noreload", f"127.0.0.1:{port}"
    return _running(site.name, arguments, port, site, _env(site, **variables))


@contextmanager
def _running(name, arguments, port, cwd, env):
    if _answers(port):
        raise RuntimeError(f"{name} cannot start: port {port} is in use")
    with tempfile.NamedTemporaryFile() as log:
        command = sys.executable, *arguments
        server = subprocess.Popen(command, cwd=cwd, env=env, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        try:
            if not _comes_up(server, port):
                raise RuntimeError(f"{name} did not start:\n{Path(log.name).read_text()}")
            yield f"http://127.0.0.1:{port}"
        finally:
            # JupyterLab's kernels and terminals are processes of their own.
            for child in psutil.Process(server.pid).children(recursive=True) if server.poll() is None else ():
                with suppress(psutil.NoSuchProcess):
                    child.kill()
            server.kill()
            server.wait(10)


def _answers(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def _comes_up(server, port):
    give_up = time.monotonic() + _START_S
    while server.poll() is None and time.monotonic() < give_up:
        if _answers(port):
            return True
        time.sleep(0.05)
    return False


def _installed(name):
    if not (FOLDER / name).is_dir():
        needs.missing(f"{name} is not installed for testing: run `make subjects` (needs npm)")
    return FOLDER / name


def _run(*command, cwd, env=None):
    subprocess.run(command, cwd=cwd, env=env, check=True, stdout=subprocess.DEVNULL, timeout=_INSTALL_S)


def _pip(*arguments, into):
    pip = sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"
    _run(*pip, "install", "--no-compile", "--target", str(into), *arguments, cwd=FOLDER)


def _env(site, **variables):
    """The modules that a subject imports are byte-compiled at its first start, and only then."""
    inherited = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    return {**inherited, "PYTHONPATH": str(site / "packages"), **variables}


def _install_todomvc(folder):
    _run("npm", "pack", "--silent", "todomvc@0.1.1", cwd=folder)
    (packed,) = folder.glob("*.tgz")
    with tarfile.open(packed) as archive:
        archive.extractall(folder, filter="data")
    packed.unlink()


_WIDGETS = {
    "inputmask@5.0.9": "dist/inputmask.min.js",
    "react@18.3.1": "umd/react.production.min.js",
    "react-dom@18.3.1": "umd/react-dom.production.min.js",
    "react-window@1.8.11": "dist/index-prod.umd.js",
    "ag-grid-community@33.3.2": "dist/ag-grid-community.min.js",
}


def _install_widgets(folder):
    for package, script in _WIDGETS.items():
        _run("npm", "pack", "--silent", package, cwd=folder)
        (packed,) = folder.glob("*.tgz")
        with tarfile.open(packed) as archive:
            (folder / f"{package.partition('@')[0]}.js").write_bytes(archive.extractfile(f"package/{script}").read())
        packed.unlink()


def _install_miniwob(folder):
    _pip("--no-deps", "miniwob==1.1.0", into=folder)


def _install_django(version, site):
    # Django 3.2 imports `cgi`, which left the standard library in Python 3.13.
    _pip(f"django=={version}.*", "legacy-cgi; python_version >= '3.13'", into=site / "packages")
    env = _env(site, SUBJECT_DATABASE="db.sqlite3")
    _run(sys.executable, "-m", "django", "startproject", "demo", ".", cwd=site, env=env)
    with (site / "demo/settings.py").open("a") as settings:
        settings.write('\nimport os\nDATABASES["default"]["NAME"] = os.environ["SUBJECT_DATABASE"]\n')
    _create_database(site, env)


def _install_wagtail(site):
    _pip("wagtail==8.1.1", into=site / "packages")
    env = _env(site, SUBJECT_DATA=str(site))
    _run(sys.executable, "-m", "wagtail.bin.wagtail", "start", "cms", ".", cwd=site, env=env)
    for name, addition in _WAGTAIL_ADDITIONS.items():
        with (site / name).open("a") as file:
            file.write(addition)
    _run(sys.executable, "manage.py", "makemigrations", "home", cwd=site, env=env)
    _create_database(site, env)
    _run(sys.executable, "manage.py", "shell", "--command", _WAGTAIL_CONTENT, cwd=site, env=env)


_WAGTAIL_ADDITIONS = {
    "cms/settings/dev.py": """
import os
DATABASES["default"]["NAME"] = os.path.join(os.environ["SUBJECT_DATA"], "db.sqlite3")
MEDIA_ROOT = os.path.join(os.environ["SUBJECT_DATA"], "media")
WAGTAIL_ENABLE_UPDATE_CHECK = False
WAGTAIL_ENABLE_WHATS_NEW_BANNER = False
WAGTAIL_GRAVATAR_PROVIDER_URL = None
""",
    "home/models.py": """
from django.db import models
from wagtail.fields import RichTextField

class Author(models.Model):
    name = models.CharField(max_length=100)
    country = models.CharField(max_length=100)

    def __str__(self):
        return self.name

class ArticlePage(Page):
    body = RichTextField(blank=True)
    author = models.ForeignKey(Author, null=True, blank=True, on_delete=models.SET_NULL)
    content_panels = Page.content_panels + ["body", "author"]
""",
    "home/templates/home/article_page.html": """{% load wagtailcore_tags %}<!doctype html>
<title>{{ page.title }}</title><h1>{{ page.title }}</h1><p>{{ page.author|default:"" }}</p>{{ page.body|richtext }}
""",
    "home/wagtail_hooks.py": """
from wagtail.snippets.models import register_snippet
from wagtail.snippets.views.snippets import SnippetViewSet
from home.models import Author

@register_snippet
class Authors(SnippetViewSet):
    model = Author
    form_fields = list_display = list_export = ["name", "country"]
    search_fields = ["name"]
    search_backend_name = None
    export_filename = "authors"
""",
}
_WAGTAIL_CONTENT = """
from home.models import ArticlePage, Author, HomePage
for title in ("About", "Blog", "Contact", "Events"):
    HomePage.objects.get().add_child(instance=ArticlePage(title=title)).save_revision().publish()
for name, country in (("Jane Austen", "England"), ("Jules Verne", "France"), ("Mark Twain", "United States")):
    Author.objects.create(name=name, country=country)
"""


def _create_database(site, env):
    _run(sys.executable, "manage.py", "migrate", cwd=site, env=env)
    account = "--username", DJANGO_USER, "--email", "admin@example.com"
    env = {**env, "DJANGO_SUPERUSER_PASSWORD": DJANGO_PASSWORD}
    _run(sys.executable, "manage.py", "createsuperuser", "--noinput", *account, cwd=site, env=env)


def _install_jupyterlab(site):
    _pip("jupyterlab==4.7.0", into=site / "packages")
    (settings := site / "packages/share/jupyter/lab/settings").mkdir(exist_ok=True)
    quiet = {"@jupyterlab/apputils-extension:notification": {"fetchNews": "false", "checkForUpdates": False}}
    (settings / "overrides.json").write_text(json.dumps(quiet))


def _install(name, installer):
    if not (FOLDER / name).is_dir():
        print(f"Installing {name}", flush=True)
        with tempfile.TemporaryDirectory(dir=FOLDER) as scratch:
            draft = Path(scratch, name)
            draft.mkdir()
            installer(draft)
            draft.rename(FOLDER / name)


def install():
    # The slowest come first, so that the others are installed beside them.
    installers = {"wagtail": _install_wagtail, "jupyterlab": _install_jupyterlab}
    installers |= {f"django-{version}": partial(_install_django, version) for version in DJANGO_VERSIONS}
    installers |= {"todomvc": _install_todomvc, "miniwob": _install_miniwob, "widgets": _install_widgets}
    installers["playwright-1.63"] = lambda folder: _pip("playwright==1.63.*", into=folder)
    FOLDER.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(_install, installers, installers.values()))


def main():
    servers = {"wagtail": wagtail, "jupyterlab": jupyterlab}
    parser = argparse.ArgumentParser(description="Installs every subject, or serves the one that is named.")
    parser.add_argument("name", nargs="?", choices=servers)
    parser.add_argument("--data", help="a folder that keeps its data between starts")
    parser.add_argument("--port", type=int, help="by default, a free one")
    arguments = parser.parse_args()
    if not arguments.name:
        install()
        return
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), servers[arguments.name](arguments.data, arguments.port) as url:
        print(url, flush=True)
        signal.pause()


if __name__ == "__main__":
    main()
