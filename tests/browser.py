"""Headless Chromium that can reach nothing but this machine."""
import json
import os
import shutil

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.support.select import Select

from serving import eventually

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
         "--disable-component-update", "--disable-sync", "--disable-dev-shm-usage", "--no-proxy-server",
         "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]


class Browser:
    def __init__(self):
        program, driver = shutil.which("chromium"), shutil.which("chromedriver")
        assert program and driver, "install the packages of packaging/apt/browser.txt"
        options = webdriver.ChromeOptions()
        options.binary_location = program
        for flag in FLAGS + ["--no-sandbox"] * (os.geteuid() == 0):
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", {"browser": "WARNING", "performance": "ALL"})
        self.driver = webdriver.Chrome(service=Service(driver), options=options)
        self.run = self.driver.execute_script
        self.emulate()

    def emulate(self, width=1280, height=800, scheme="light"):
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride",
                                    {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False})
        self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia",
                                    {"features": [{"name": "prefers-color-scheme", "value": scheme}]})

    def texts(self, selector):
        return self.run("return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)", selector)

    def see(self, selector, text=""):
        """Waits for a visible element that holds `text`, and returns all of its text."""
        script = """return [...document.querySelectorAll(arguments[0])]
            .filter(e => e.checkVisibility() && e.textContent.includes(arguments[1])).map(e => e.textContent)"""
        try:
            return eventually(lambda: self.run(script, selector, text), 30)[0]
        except AssertionError:
            raise AssertionError(f"no {selector} holds {text!r}: {self.texts('body')[0][:1500]}") from None

    def click(self, selector, text=""):
        self.see(selector, text)
        next(e for e in self.driver.find_elements("css selector", selector) if text in e.text).click()

    def choose(self, selector, text):
        Select(self.driver.find_element("css selector", selector)).select_by_visible_text(text)

    def type(self, selector, keys):
        self.see(selector)
        field = self.driver.find_element("css selector", selector)
        field.clear()
        field.send_keys(keys)

    def press(self, keys):
        webdriver.ActionChains(self.driver).send_keys(keys).perform()

    def rows(self, table):
        """The cells of the table with this label."""
        self.see(f"table[aria-label='{table}'] td")
        return self.run("""return [...document.querySelector(arguments[0]).tBodies[0].rows]
            .map(row => [...row.cells].map(cell => cell.textContent))""", f"table[aria-label='{table}']")

    def lines_in_sight(self):
        """The log's text by line number, once all that is in sight has loaded."""
        return dict(eventually(lambda: self.run("""
            const box = document.querySelector(".log")?.getBoundingClientRect();
            const rows = [...document.querySelectorAll(".line")].filter(row =>
                row.getBoundingClientRect().bottom > box.top && row.getBoundingClientRect().top < box.bottom);
            return rows.some(row => "unread" in row.dataset) ? []
                : rows.map(row => [Number(row.dataset.line), row.querySelector(".text").textContent]);""")))

    def complaints(self):
        """What the console got since the last call, which includes breaches of the content security policy."""
        return [entry["message"] for entry in self.driver.get_log("browser")]

    def requests(self):
        """The addresses that pages asked for since the last call."""
        events = (json.loads(entry["message"])["message"] for entry in self.driver.get_log("performance"))
        return [event["params"]["request"]["url"] for event in events if event["method"] == "Network.requestWillBeSent"]
