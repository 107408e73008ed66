"""A browser's tab, driven as people drive it: by the mouse, the keyboard, Back and reload."""

import json
import shutil
from contextlib import contextmanager
from pathlib import Path

from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select
from selenium.webdriver.support.wait import WebDriverWait

from support import output

# What the pages of 0.2.0 stored for a small corpus, with the marks in their own downloads by seed.
V1 = json.loads(Path(__file__).with_name("storage_v1.json").read_bytes())
DOUBLE_CLICK_SECONDS = 0.7  # two clicks that are this far apart are two single ones
IS_IN_VIEW = """
const box = arguments[0].getBoundingClientRect();
return arguments[0].contains(document.elementFromPoint(box.x + box.width / 2, box.y + 5));
"""


class Tab:
    def __init__(self, driver, downloads, folder):
        self.driver, self.downloads, self.folder = driver, downloads, folder
        self.address, self.run = (folder / "page.html").as_uri(), driver.execute_script

    def open(self):
        self.driver.get("about:blank")
        self.driver.get(self.address)

    def close(self):
        """Forgets all that the test did, and returns the browser's complaints, if it tells them."""
        self.driver.switch_to.default_content()
        self.run("localStorage.clear(); sessionStorage.clear()")
        self.driver.get("about:blank")
        for path in self.downloads.iterdir():
            path.unlink()
        return self.driver.get_log("browser") if self.driver.name == "chrome" else []

    def on_a_phone(self):
        """In a frame, since no browser lets its window be so narrow."""
        frame = '<iframe src="page.html" width="360" height="600" style="border: 0"></iframe>'
        (self.folder / "phone.html").write_text(f"<!doctype html>{frame}")
        self.driver.get((self.folder / "phone.html").as_uri())
        self.driver.switch_to.frame(0)

    def leave_and_come_back(self):
        (self.folder / "other.html").write_text("<!doctype html>Another page")
        self.driver.get((self.folder / "other.html").as_uri())
        self.driver.back()

    @contextmanager
    def in_another_tab(self):
        first = self.driver.current_window_handle
        self.driver.switch_to.new_window()
        self.open()
        yield
        self.driver.close()
        self.driver.switch_to.window(first)

    def remake(self, script, stdin=b""):
        """Runs a command that writes page.html, and opens that."""
        output(script, stdin, self.folder)
        self.open()

    def restore_v1_storage(self):
        self.run("Object.assign(localStorage, arguments[0])", V1["localStorage"])
        self.reload()

    def wait_for(self, selector, texts):
        """Another tab's storage reaches this one a moment later."""
        WebDriverWait(self.driver, 30, 0.05).until(lambda _: self.texts(selector) == texts)

    def reload(self):
        self.driver.refresh()

    def find(self, selector, index=0):
        return self.driver.find_elements(By.CSS_SELECTOR, selector)[index]

    def texts(self, selector):
        """Of the elements that show."""
        script = """return [...document.querySelectorAll(arguments[0])]
            .filter((each) => each.checkVisibility()).map((each) => each.textContent)"""
        return self.run(script, selector)

    def is_in_view(self, selector, index=0):
        return self.run(IS_IN_VIEW, self.find(selector, index))

    def click(self, selector, index=0):
        self.find(selector, index).click()

    def double_click(self, selector, index=0):
        ActionChains(self.driver, duration=0).double_click(self.find(selector, index)).perform()

    def click_twice_without_moving(self, selector):
        actions = ActionChains(self.driver, duration=0)
        actions.click(self.find(selector)).pause(DOUBLE_CLICK_SECONDS).click().perform()

    def click_quickly(self, selector, times):
        actions = ActionChains(self.driver, duration=0).move_to_element(self.find(selector))
        for _ in range(times):
            actions.click()
        actions.perform()

    def press(self, *keys, holding=()):
        actions = ActionChains(self.driver)
        for modifier in holding:
            actions.key_down(modifier)
        actions.send_keys(*keys)
        for modifier in holding:
            actions.key_up(modifier)
        actions.perform()

    def send_key_event(self, key, code, **more):
        """WebDriver has only the US layout and no auto-repeat, so a script makes this event."""
        event = {"key": key, "code": code, "bubbles": True, **more}
        self.run(
            "document.activeElement.dispatchEvent(new KeyboardEvent('keydown', arguments[0]))",
            event,
        )

    def type(self, selector, text):
        box = self.find(selector)
        box.send_keys(Keys.CONTROL, "a")
        box.send_keys(text)

    def choose(self, selector, text):
        Select(self.find(selector)).select_by_visible_text(text)

    def value(self, selector):
        return self.find(selector).get_property("value")

    def downloaded(self):
        """The file that the page says that it saved, copied to the test's own folder."""
        path = self.downloads / self.value("#saved-name")
        WebDriverWait(self.driver, 30, 0.05).until(lambda _: path.exists() and path.stat().st_size)
        return self.folder / shutil.copy(path, self.folder)

    def paste_commands(self):
        """Runs each in the folder of downloads, and returns their outputs."""
        self.downloaded()
        return [output(line, cwd=self.downloads).decode() for line in self.texts("#commands code")]
