"""Take the README's picture of the page. Start `fairseq-irony serve`, and give the address that it prints."""

import argparse
import base64
import os
import shutil
from pathlib import Path

from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import WebDriverWait

TEXT = """\
The lamp arrived on Monday. I just love it when the switch breaks on day one.
I hate it when my plans get ruined.
My flight got delayed again.
Never mix these two cleaners."""


def open_browser() -> webdriver.Chrome:
    chromium, driver = shutil.which("chromium") or shutil.which("google-chrome"), shutil.which("chromedriver")
    if not (chromium and driver):
        raise SystemExit("this needs chromium and chromedriver on PATH: make browser")
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    as_root = ["no-sandbox"] * (os.geteuid() == 0)
    quiet = ["no-first-run", "disable-background-networking", "disable-component-update", "disable-sync"]
    for flag in ["headless", "disable-dev-shm-usage", "hide-scrollbars", *quiet, *as_root]:
        options.add_argument(f"--{flag}")
    return webdriver.Chrome(options, webdriver.ChromeService(driver))


def photograph(browser: webdriver.Chrome, url: str, width: int, whole: bool) -> bytes:
    screen = {"width": width, "height": 900, "deviceScaleFactor": 1.5, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
    browser.get(url)

    def wait_for(name: str) -> None:
        WebDriverWait(browser, 60).until(lambda _: browser.find_element(By.ID, name).is_displayed())

    wait_for("rewriting")
    browser.find_element(By.ID, "text").send_keys(TEXT)
    browser.find_element(By.XPATH, "//button[.='Make it ironic']").click()
    wait_for("legend")
    wait_for("outcome")

    last = browser.find_element(By.TAG_NAME, "body" if whole else "section").rect
    clip = {"x": 0, "y": 0, "width": width, "height": last["y"] + last["height"] + 20, "scale": 1}
    picture = browser.execute_cdp_cmd("Page.captureScreenshot", {"clip": clip, "captureBeyondViewport": True})
    return base64.b64decode(picture["data"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("url")
    parser.add_argument("--out", type=Path, default=Path(__file__).with_name("page.png"))
    parser.add_argument("--width", type=int, default=860, help="in CSS pixels; a phone has about 375")
    parser.add_argument("--whole", action="store_true", help="the form for tables too")
    options = parser.parse_args()
    with open_browser() as browser:
        options.out.write_bytes(photograph(browser, options.url, options.width, options.whole))


if __name__ == "__main__":
    main()
