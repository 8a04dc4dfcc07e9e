"""A test case that drives headless Chromium, with helpers to read and work a report."""

# Much of Selenium has no annotations.
# mypy: allow-untyped-calls

import atexit
import functools
import os
import re
import shutil
import subprocess
import unittest
from pathlib import Path
from typing import Any, Callable
from urllib.parse import urlencode

from selenium import webdriver
from selenium.webdriver import ActionChains
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.remote.webelement import WebElement
from selenium.webdriver.support.wait import WebDriverWait

# Only a failing test waits this long, or a very busy machine.
PATIENCE_SECONDS = 60
# The size of a heat map's cell in a small program.
CELL_BYTES = 64


def output_of(*command: str) -> str:
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


def number_in(text: str) -> float:
    """Reads the likes of −1.5K, 1,024 and 9.01e15."""
    match = re.search(r"(−?\d[\d.,]*(?:e\d+)?)([KM]?)", text)
    assert match, text
    return float(match[1].replace("−", "-").replace(",", "")) * {"": 1, "K": 1e3, "M": 1e6}[match[2]]


@functools.cache
def chromium() -> webdriver.Chrome:
    """One browser serves all the tests of a run, since it is slow to start."""
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium") or "chromium"
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    for flag in ["headless", "disable-gpu", "disable-dev-shm-usage", "disable-smooth-scrolling"]:
        options.add_argument(f"--{flag}")
    for flag in ["disable-background-networking", "disable-component-update"]:
        options.add_argument(f"--{flag}")
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND")
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")  # Chromium has none for root.
    browser = webdriver.Chrome(service=Service(shutil.which("chromedriver") or ""), options=options)
    atexit.register(browser.quit)
    return browser


class BrowserTest(unittest.TestCase):
    def setUp(self) -> None:
        self.browser = chromium()
        self.resize(1400, 900)
        self.prefer("light")

    def tearDown(self) -> None:
        """No page may raise an error, break its content policy or load anything."""
        self.assertEqual(self.browser.get_log("browser"), [])
        self.assertEqual(self.script("return performance.getEntriesByType('resource')"), [])

    def resize(self, width: int, height: int) -> None:
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)

    def prefer(self, scheme: str) -> None:
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        self.browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})

    def open(self, page: str = "page.html", fragment: str = "") -> None:
        # A new query makes it a new document, even if only the fragment differs.
        self.visits = getattr(self, "visits", 0) + 1
        self.browser.get(f"{Path(page).resolve().as_uri()}?{self.id()}-{self.visits}#{fragment}")

    def show(self, symbol: str, page: str = "page.html") -> None:
        self.open(page, urlencode({"function": symbol}))

    def travel(self, steps: int) -> None:
        """Goes back or forward, and returns once the page has answered that."""
        self.browser.set_script_timeout(PATIENCE_SECONDS)
        self.browser.execute_async_script(
            "addEventListener('popstate', () => arguments[1](), {once: true}); history.go(arguments[0])", steps)

    def script(self, body: str, *arguments: Any) -> Any:
        return self.browser.execute_script(body, *arguments)

    def wait_until(self, condition: Callable[[], Any]) -> None:
        WebDriverWait(self.browser, PATIENCE_SECONDS, poll_frequency=0.02).until(lambda _: condition())

    def find(self, selector: str) -> WebElement:
        return self.browser.find_element(By.CSS_SELECTOR, selector)

    def each(self, selector: str, expression: str = "node.textContent") -> list[Any]:
        """The value of a JavaScript expression for each `node` that matches."""
        return list(self.script(
            f"return [...document.querySelectorAll(arguments[0])].map((node) => {expression})", selector))

    def text(self, selector: str) -> str:
        return "\n".join(self.each(selector, "node.innerText"))

    def click(self, text: str, within: str = "body") -> None:
        self.script(
            "return [...document.querySelector(arguments[1]).querySelectorAll('a, button')]"
            ".find((node) => node.textContent === arguments[0])", text, within).click()

    def press(self, *keys: str) -> None:
        ActionChains(self.browser, duration=0).send_keys(*keys).perform()

    def point_at(self, x: float, y: float, click: bool = False) -> None:
        actions = ActionChains(self.browser, duration=0)
        actions.w3c_actions.pointer_action.move_to_location(round(x), round(y))
        (actions.click() if click else actions).perform()

    def is_in_view(self, selector: str) -> bool:
        """Whether a reader sees it: inside the window, and behind nothing."""
        return self.each(selector, """{
            const box = node.getClientRects()[0];
            return node.contains(document.elementFromPoint(box.x + 5, box.y + box.height / 2));
        }""") == [True]

    def focused(self) -> str:
        """The text of the focused link or button, or else the focused element's ID."""
        return str(self.script(
            "const node = document.activeElement; return node.matches('a, button') ? node.textContent : node.id"))

    def is_focus_in_view(self) -> bool:
        return bool(self.script("""
            const node = document.activeElement;
            const box = node.getClientRects()[0];
            const seen = document.elementFromPoint(box.x + 8, box.y + 8);
            return node !== document.body && node.contains(seen);"""))

    def cut_off(self) -> list[str]:
        """The elements that stick out of the window, or that hide some of their contents sideways."""
        return [each for each in self.each("body *:not(svg, svg *, .tip)", """{
            const box = node.getBoundingClientRect();
            const isCut = box.left < 0 || box.right > document.documentElement.clientWidth ||
                (node.clientWidth && node.scrollWidth > node.clientWidth + 1);
            return isCut && node.cloneNode().outerHTML;
        }""") if each]

    def fragment(self) -> str:
        return str(self.script("return location.hash.slice(1)"))

    def search(self, words: str) -> list[str]:
        self.script("document.getElementById('search').select()")
        self.find("#search").send_keys(words)
        return self.names()

    def names(self) -> list[str]:
        return self.each("#rows a")

    def column(self, key: str) -> dict[str, str]:
        return dict(zip(self.names(), self.each(f"#rows .column-{key}")))

    def open_function(self) -> str:
        return self.text("#detail h2")

    def drawn(self, side: str, part: str) -> list[str]:
        return self.each(f"#order-{side} .block .{part}")

    def place_on_map(self, side: str, binary: str, symbol: str, nth: int = 0) -> tuple[float, float]:
        """Where in the window the symbol table puts the middle of the nth function of that name."""
        lines = output_of("llvm-nm", "-nS", "--defined-only", binary).splitlines()
        code = [(int(at, 16), int(size, 16), name) for at, size, kind, name in map(str.split, lines) if kind in "tTwW"]
        begin = code[0][0] // CELL_BYTES * CELL_BYTES
        address, size, _ = [each for each in code if each[2].split(".llvm.")[0] == symbol][nth]
        self.script("scrollTo(0, 0)")
        [[columns, box]] = self.each(f"#map-{side} svg", "[node.viewBox.baseVal.width, node.getBoundingClientRect()]")
        row, column = divmod((address + size // 2 - begin) // CELL_BYTES, columns)
        cell = box["width"] / columns
        return box["x"] + (column + 0.5) * cell, box["y"] + (row + 0.5) * cell
