"""The report on 200,000 distinct stacks, 100 deep, beside async-profiler's HTML."""

from __future__ import annotations

import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from harness import async_profiler_converter, print_table
from playwright.sync_api import Browser, sync_playwright
from stacks import spark_like, write_folded

AFTER_PAINT = (
    "new Promise(done => requestAnimationFrame(() => setTimeout(() => done(performance.now()))))"
)

# Clicks in the page itself, and waits for the frame that shows the result.
ZOOM = f"""async ([canvas, share]) => {{
  const target = document.querySelector(canvas);
  const box = target.getBoundingClientRect();
  const place = {{clientX: box.left + box.width * 0.05, clientY: box.top + box.height * share}};
  const before = performance.now();
  for (const kind of ["mousemove", "click"]) target.dispatchEvent(new MouseEvent(kind, place));
  return await {AFTER_PAINT} - before;
}}"""


def measure(browser: Browser, path: Path, canvas: str, ready: str) -> list[str]:
    paints, zooms = [], []
    for _ in range(3):
        with browser.new_context(viewport={"width": 1400, "height": 900}) as context:
            page = context.new_page()
            page.goto(path.as_uri(), timeout=0)
            page.wait_for_selector(ready, timeout=0)
            paints.append(page.evaluate(AFTER_PAINT))
            zooms += [page.evaluate(ZOOM, [canvas, share]) for share in (0.3, 0.5, 0.7)]
    return [
        f"{path.stat().st_size / 1e6:.1f} MB",
        f"{statistics.median(paints) / 1000:.2f} s",
        f"{statistics.median(zooms):.0f} ms (worst {max(zooms):.0f})",
    ]


def main() -> None:
    with tempfile.TemporaryDirectory() as name, sync_playwright() as playwright:
        folded, ours, theirs = (Path(name, each) for each in ("in.collapsed", "a.html", "b.html"))
        write_folded(folded, spark_like(200_000))
        subprocess.run(
            [sys.executable, "-m", "sparkflame", "report", folded, "-o", ours], check=True
        )
        subprocess.run(
            [*async_profiler_converter(), folded, theirs], check=True, capture_output=True
        )
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
        )
        print_table(
            ["", "file", "first paint", "zoom"],
            [
                ["sparkflame", *measure(browser, ours, "#graph", "#graph")],
                ["async-profiler", *measure(browser, theirs, "#canvas", "#canvas")],
            ],
        )


if __name__ == "__main__":
    main()
