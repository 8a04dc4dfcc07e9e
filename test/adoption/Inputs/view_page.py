"""view_page.py PAGE FRAGMENT: prints the text that Chromium shows, a line a node."""

import subprocess
import sys
import tempfile
from html.parser import HTMLParser
from pathlib import Path


class TextPrinter(HTMLParser):
    def handle_starttag(self, tag, attributes):
        if tag in ["canvas", "img"]:
            print("element", tag)

    def handle_data(self, text):
        if self.lasttag not in ["script", "style"] and text.strip():
            print(text.strip())


with tempfile.TemporaryDirectory() as home:
    address = f"{Path(sys.argv[1]).resolve().as_uri()}#{sys.argv[2]}"
    offline = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
    # The sandbox is not available to root, or in most containers.
    flags = ["--headless", "--no-sandbox", "--disable-gpu", f"--user-data-dir={home}"]
    browser = ["chromium", *flags, *offline, "--dump-dom", address]
    page = subprocess.run(browser, capture_output=True, check=True, timeout=300).stdout
TextPrinter().feed(page.decode())
