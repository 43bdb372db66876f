"""A real JupyterLab on loopback, driven by Chromium. `lab` and `notebook` are pytest fixtures.

    def test_shows(notebook):
        notebook.open("import shaderlab", "%%shader\\n...")  # or notebook.open(path)
        notebook.run(0, 1)
        expect(notebook.cell(1).locator("canvas").first).to_be_visible()

In a script: `with Lab() as lab, lab.notebook(theme="dark", width=800) as notebook: ...`
"""

import contextlib
import json
import os
import secrets
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import nbformat
import pytest

import shaderlab
from tests.support.tools import chromium_path

PATIENCE = 120
"""Seconds to wait for any one condition. Only a failing test waits that long."""

_QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-sync"]
_SETTINGS = {
    "@jupyterlab/apputils-extension:notification": {"fetchNews": "false", "checkForUpdates": False},
    "@jupyterlab/notebook-extension:tracker": {"windowingMode": "none"},
    "@jupyterlab/docmanager-extension:plugin": {"autosave": False},
}
_running = []
_PANEL = "jupyterapp.shell.currentWidget"


class Lab:
    """One server and one browser, with their settings in a scratch folder."""

    def __enter__(self):
        from playwright.sync_api import expect, sync_playwright

        expect.set_options(timeout=PATIENCE * 1000)
        with contextlib.ExitStack() as stack:
            scratch = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
            self.scratch = Path(stack.enter_context(scratch))
            self.folder = self.scratch / "notebooks"
            self.folder.mkdir()
            self.token = secrets.token_hex()
            server = self._start_server(stack.enter_context((self.scratch / "log").open("wb")))
            stack.callback(server.wait)
            stack.callback(server.terminate)
            playwright = stack.enter_context(sync_playwright())
            self.browser = playwright.chromium.launch(executable_path=chromium_path(), args=_QUIET)
            stack.callback(self.browser.close)
            self.url = self._wait_for_url(server)
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_):
        self._stack.close()

    def set(self, plugin, settings):
        package, name = plugin.split(":")
        path = self.scratch / "settings" / package / f"{name}.jupyterlab-settings"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(settings))

    def _start_server(self, log):
        # An editable install has no extension in place, or has an old copy of it.
        extension = Path(shaderlab.__file__).parent / "labextension"
        shutil.copytree(extension, self.scratch / "data" / "labextensions" / "shaderlab")
        for plugin, settings in _SETTINGS.items():
            self.set(plugin, settings)
        folders = {
            "JUPYTER_CONFIG_DIR": "config",
            "JUPYTER_DATA_DIR": "data",
            "JUPYTER_PATH": "data",
            "JUPYTER_RUNTIME_DIR": "runtime",
            "JUPYTERLAB_SETTINGS_DIR": "settings",
            "JUPYTERLAB_WORKSPACES_DIR": "workspaces",
            "IPYTHONDIR": "ipython",
        }
        environment = {name: str(self.scratch / folder) for name, folder in folders.items()}
        options = [
            "--no-browser",
            "--allow-root",
            "--ip=127.0.0.1",
            f"--port={20_000 + secrets.randbelow(10_000)}",
            "--LabApp.expose_app_in_browser=True",
            "--JupyterNotebookApp.expose_app_in_browser=True",
            "--LabApp.extension_manager=readonly",
            "--LabApp.news_url=None",
            "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        ]
        # nbgrader's own panels only slow the page down.
        disabled = {"@jupyter/nbgrader": True}
        (config := self.scratch / "config" / "labconfig").mkdir(parents=True)
        (config / "page_config.json").write_text(json.dumps({"disabledExtensions": disabled}))
        return subprocess.Popen(
            [sys.executable, "-m", "jupyterlab", *options],
            cwd=self.folder,
            env={**os.environ, **environment, "JUPYTER_TOKEN": self.token},
            stdout=log,
            stderr=log,
        )

    def _wait_for_url(self, server):
        deadline = time.monotonic() + PATIENCE
        while server.poll() is None and time.monotonic() < deadline:
            for path in (self.scratch / "runtime").glob("jpserver-*.json"):
                with contextlib.suppress(json.JSONDecodeError):
                    return json.loads(path.read_text())["url"]
            time.sleep(0.1)
        raise RuntimeError(f"JupyterLab did not start:\n{(self.scratch / 'log').read_text()}")

    @contextlib.contextmanager
    def notebook(self, theme="light", width=1400, height=1000, app="lab"):
        """A browser tab. With `app="notebook"` it holds Notebook 7."""
        self.set("@jupyterlab/apputils-extension:themes", {"theme": f"JupyterLab {theme.title()}"})
        context = self.browser.new_context(
            viewport={"width": width, "height": height},
            permissions=["clipboard-read", "clipboard-write"],
        )
        context.set_default_timeout(PATIENCE * 1000)
        try:
            yield Notebook(self, context.new_page(), app)
        finally:
            headers = {"Authorization": f"token {self.token}"}
            for session in context.request.get(f"{self.url}api/sessions", headers=headers).json():
                context.request.delete(f"{self.url}api/sessions/{session['id']}", headers=headers)
            context.close()


class Notebook:
    """Cells are counted from 0. `page` is Playwright's; `errors` lists the page's exceptions."""

    def __init__(self, lab, page, app):
        self.lab, self.page, self.app = lab, page, app
        self.errors = []
        page.on("pageerror", lambda error: self.errors.append(error.stack or str(error)))

    def open(self, *cells):
        """Opens a new notebook with these code cells, or a copy of the notebook at one path."""
        name = secrets.token_hex(4)
        path = self.lab.folder / name / "notebook.ipynb"
        if isinstance(cells[0], Path):
            shutil.copytree(cells[0].parent, path.parent)
            path = path.with_name(cells[0].name)
        else:
            path.parent.mkdir()
            document = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
            document.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
            nbformat.write(document, path)
        route = f"lab/workspaces/{name}/tree" if self.app == "lab" else "notebooks"
        self.page.goto(f"{self.lab.url}{route}/{name}/{path.name}?token={self.lab.token}")
        self.page.wait_for_function("window.jupyterapp")
        self.page.wait_for_function(f"{_PANEL}?.sessionContext?.session?.kernel?.status == 'idle'")
        if self.app == "lab":
            self.page.evaluate("jupyterapp.restored.then(() => jupyterapp.shell.collapseLeft())")
            self.page.locator("#jupyterlab-splash").wait_for(state="detached")

    def cell(self, index):
        return self.page.locator(".jp-Notebook .jp-Cell").nth(index)

    def output(self, index):
        return self.cell(index).locator(".jp-Cell-outputArea")

    def edit(self, index, text):
        script = f"([i, text]) => {_PANEL}.content.widgets[i].model.sharedModel.setSource(text)"
        self.page.evaluate(script, [index, text])

    def run(self, *indices):
        """Runs cells in turn, and returns when the last has finished."""
        script = f"""async (index) => {{
            {_PANEL}.content.activeCellIndex = index;
            {_PANEL}.content.deselectAll();
            await jupyterapp.commands.execute("notebook:run-cell");
        }}"""
        for index in indices:
            self.page.evaluate(script, index)

    def run_all(self):
        self.page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")

    def save(self):
        """Gives the path of the saved file."""
        self.page.evaluate(f"{_PANEL}.context.save()")
        return self.lab.folder / self.page.evaluate(f"{_PANEL}.context.path")

    def evaluate(self, expression):
        """The value in the kernel of a Python expression, by way of JSON."""
        script = f"""async (value) => {{
            const request = {{ code: "", silent: true, user_expressions: {{ value }} }};
            const reply = await {_PANEL}.sessionContext.session.kernel.requestExecute(request).done;
            return reply.content.user_expressions.value;
        }}"""
        encoded = f"__import__('json').dumps({expression}).encode().hex()"
        result = self.page.evaluate(script, encoded)
        assert result["status"] == "ok", result
        return json.loads(bytes.fromhex(result["data"]["text/plain"].strip("'")))

    def wait_until(self, condition):
        """Waits until a function gives something true, and returns that."""
        deadline = time.monotonic() + PATIENCE
        while not (result := condition()):
            assert time.monotonic() < deadline, f"gave up waiting; the page's errors: {self.errors}"
            self.page.wait_for_timeout(50)
        return result

    def screenshot(self, path, index=None):
        """Saves the window, or one cell's output."""
        (self.page if index is None else self.output(index)).screenshot(path=path)


@pytest.fixture(scope="session")
def lab():
    pytest.importorskip("playwright")
    if chromium_path() is None:
        pytest.skip("Chromium is not on PATH")
    # Each module that imports this fixture has its own, but a thread can run Playwright only once.
    if _running:
        yield _running[0]
        return
    with Lab() as running:
        _running.append(running)
        yield running
        _running.clear()


@pytest.fixture
def notebook(lab):
    with lab.notebook() as tab:
        yield tab
