"""The system's own Firefox. Playwright cannot drive a stock one, so Mozilla's Marionette does."""

from contextlib import contextmanager

from marionette_driver import By, Wait, errors
from marionette_driver.marionette import Marionette

from tests.consumers.console.browsers import program

PATIENCE = 30
# Marionette's own preferences already turn off telemetry, updates and the other calls home.
_PREFERENCES = {"network.proxy.type": 0, "network.trr.mode": 5, "toolkit.telemetry.enabled": False}


@contextmanager
def running_firefox(folder):
    places = {"workspace": str(folder), "gecko_log": str(folder / "firefox.log")}
    binary = program("firefox-esr", "firefox")
    driver = Marionette(port=0, app="fxdesktop", bin=binary, headless=True, prefs=_PREFERENCES, **places)
    try:
        driver.start_session()
        driver.timeout.implicit = driver.timeout.page_load = PATIENCE
        yield driver
    finally:
        driver.cleanup()


class FirefoxPage:
    """Elements are named by CSS selectors, and are waited for. `driver` is Marionette, for anything else."""

    def __init__(self, driver, base_url):
        self.driver, self._base_url = driver, base_url

    @property
    def path(self):
        return self.driver.get_url().removeprefix(self._base_url)

    def goto(self, path):
        self.driver.navigate(self._base_url + path)

    def go_back(self):
        self.driver.go_back()

    def reload(self):
        self.driver.refresh()

    def find(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def value(self, selector):
        return self.find(selector).get_property("value")

    def fill(self, selector, text):
        field = self.find(selector)
        field.clear()
        field.send_keys(text)

    def click(self, selector):
        self.find(selector).click()

    def dblclick(self, selector):
        """Two clicks of the mouse. It does not wait for the page that follows, so call `wait_for`."""
        element = self.find(selector)
        self.driver.execute_script("arguments[0].scrollIntoView({block: 'center'})", [element])
        mouse = self.driver.actions.sequence("pointer", "mouse", {"pointerType": "mouse"})
        mouse.pointer_move(0, 0, origin=element).click().click().perform()

    def text(self, selector="main"):
        return self.find(selector).text

    def wait_for(self, text, selector="main"):
        """Fails unless the element comes to show the text."""
        wait = Wait(self.driver, timeout=PATIENCE, ignored_exceptions=errors.StaleElementException)
        try:
            wait.until(lambda _: text in self.text(selector))
        except errors.TimeoutException:
            raise AssertionError(f"{self.path} does not show {text!r}:\n{self.text('body')}") from None
