"""The page in Firefox, and in a cell of a real Jupyter."""

import json
import os
import shutil
import subprocess
import sys
from importlib.util import find_spec

import pytest
from playwright.sync_api import expect
from support import require
from support.browser import seconds, shown, top_of
from support.cluster import free_port
from support.web import get, wait_until

pytestmark = pytest.mark.slow

ENTER = "\ue007"


@pytest.fixture
def firefox(tmp_path):
    require(find_spec("selenium"), "Selenium")
    from selenium import webdriver

    options = webdriver.FirefoxOptions()
    options.binary_location = os.path.realpath(require(shutil.which("firefox"), "Firefox"))
    options.add_argument("-headless")
    options.set_preference("browser.download.folderList", 2)
    options.set_preference("browser.download.dir", str(tmp_path))
    # It would call its maker's services.
    options.set_preference("network.dns.disabled", True)
    service = webdriver.FirefoxService(require(shutil.which("geckodriver"), "geckodriver"))
    with webdriver.Firefox(options, service) as driver:
        driver.set_window_size(1300, 1100)
        driver.implicitly_wait(30)
        yield driver


def test_the_drivers_report_in_firefox(firefox, python_run, tmp_path):
    def find(selector):
        return firefox.find_element("css selector", selector)

    def saved(format, name):
        find(f"#format [value={format}]").click()
        find("#download").click()
        wait_until(lambda: (tmp_path / name).stat().st_size if (tmp_path / name).exists() else 0)
        wait_until(lambda: not any(tmp_path.glob("*.part")))
        return tmp_path / name

    folder = python_run.folder
    firefox.get((folder / "report.html").as_uri())
    assert seconds(wait_until(lambda: find("#total").text)) == shown(top_of(folder)["total"])
    for finding in json.loads((folder / "findings.json").read_text())["findings"]:
        assert finding["evidence"]["summary"] in find("#findings").text

    find("#pick-stage summary").click()
    find("#pick-stage button[value]").click()
    assert seconds(find("#total").text) == shown(top_of(firefox.current_url)["total"])
    find("#clear").click()
    pattern = r"(?i)\bIN_PANDAS"
    find("#search").send_keys(pattern, ENTER)
    assert seconds(find("#matched").text) == shown(top_of(folder, "--focus", pattern)["total"])
    assert "in_pandas" in find("#detail").text

    zoomed = seconds(find("#detail").text)
    assert top_of(saved("folded", "sparkflame-wall.ms.folded"))["total"] / 1000 == pytest.approx(
        zoomed, abs=0.007
    )
    assert zoomed == shown(top_of(saved("segment", "sparkflame-wall.jsonl.gz"))["total"])
    assert "in_pandas" in saved("svg", "sparkflame-wall.svg").read_text()
    assert saved("png", "sparkflame-wall.png").read_bytes().startswith(b"\x89PNG")

    for view in ("inverted", "functions", "plan"):
        find(f"#view [value={view}]").click()
        assert find("#graph" if view == "inverted" else "#table table").is_displayed()
    firefox.set_window_size(700, 700)
    assert firefox.execute_script("return document.documentElement.scrollWidth <= innerWidth")


@pytest.fixture
def jupyter(tmp_path):
    require(find_spec("notebook"), "Jupyter Notebook")
    port = free_port()
    homes = dict.fromkeys(["JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR"], str(tmp_path / "jupyter"))
    command = [sys.executable, "-m", "notebook", "--no-browser", "--allow-root", "--ip=127.0.0.1"]
    command += [
        f"--port={port}",
        "--IdentityProvider.token=test",
        "--LabApp.extension_manager=readonly",
    ]
    with subprocess.Popen(command, cwd=tmp_path, env=os.environ | homes) as server:
        try:
            wait_until(lambda: get(f"http://127.0.0.1:{port}/api")[0] == 200)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.terminate()


def test_a_profile_in_a_jupyter_cell(jupyter, chromium, python_run, tmp_path):
    source = f"import sparkflame; sparkflame.load({str(python_run.folder)!r})"
    cell = {"cell_type": "code", "id": "a", "source": source, "metadata": {}, "outputs": []}
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python"}}
    notebook = {"nbformat": 4, "nbformat_minor": 5, "metadata": kernel}
    (tmp_path / "a.ipynb").write_text(
        json.dumps(notebook | {"cells": [cell | {"execution_count": None}]})
    )
    with chromium.new_context(viewport={"width": 900, "height": 900}) as context:
        context.set_default_timeout(60_000)
        page = context.new_page()
        page.goto(f"{jupyter}/notebooks/a.ipynb?token=test")
        page.wait_for_selector(
            ".jp-Notebook-ExecutionIndicator[data-status=idle]", state="attached"
        )

        def has_run():
            page.locator(".jp-Cell .cm-content").first.click()
            page.keyboard.press("Control+Enter")
            return page.locator(".jp-InputPrompt").first.inner_text() != "[ ]:"

        # It takes no command until all its parts have loaded, and may say so in a dialog.
        page.add_locator_handler(page.locator(".jp-Dialog .jp-mod-accept"), lambda ok: ok.click())
        wait_until(has_run)
        frame = page.frame_locator("iframe[title=sparkflame]")
        frame.locator("#top-stages button").first.click()
        stage = frame.locator("#filters").inner_text().removeprefix("Only stage=")
        expected = top_of(python_run.folder, "--stage", stage)["total"]
        assert seconds(frame.locator("#total").inner_text()) == shown(expected)
        frame.locator("#graph").click(position={"x": 5, "y": 28})
        expect(frame.locator("#inspect")).to_be_visible()
        with page.expect_download() as download:
            frame.locator("#download").click()
        assert download.value.path().stat().st_size > 0
