"""A test case that drives headless Chromium, and words for the parts of a report."""

# Much of Selenium has no annotations.
# mypy: allow-untyped-calls

import os
import shutil
import unittest
from pathlib import Path
from typing import Any, Callable

from selenium import webdriver
from selenium.webdriver import ActionChains
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.remote.webelement import WebElement
from selenium.webdriver.support.wait import WebDriverWait

# Only a failing test waits this long, or a very busy machine.
PATIENCE_SECONDS = 60


def start_chromium() -> webdriver.Chrome:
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
    return webdriver.Chrome(service=Service(shutil.which("chromedriver") or ""), options=options)


class BrowserTest(unittest.TestCase):
    browser: webdriver.Chrome

    @classmethod
    def setUpClass(cls) -> None:
        cls.browser = start_chromium()
        cls.addClassCleanup(cls.browser.quit)

    def setUp(self) -> None:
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
        return str(self.script("return document.activeElement.id || document.activeElement.textContent"))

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
