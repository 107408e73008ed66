import shutil

import pytest
from pages.tab import Tab
from selenium import webdriver


def found(*names):
    """Given a driver's path, Selenium never starts its Manager, which downloads and reports."""
    path = next(filter(None, map(shutil.which, names)), None)
    return path or pytest.skip(f"{names[0]} is not installed")


def chromium(downloads):
    options = webdriver.ChromeOptions()
    options.binary_location = found("chromium", "chromium-browser", "google-chrome")
    # Its sandbox refuses root. Without the cache, Back builds the page anew and refills its form;
    # Firefox keeps its cache, and so takes the other way back.
    for flag in ("--headless", "--no-sandbox", "--disable-features=BackForwardCache"):
        options.add_argument(flag)
    # The pages are files. With no names and no proxy, the browser cannot call its maker either.
    for flag in ("--host-resolver-rules=MAP * ~NOTFOUND", "--no-proxy-server"):
        options.add_argument(flag)
    options.add_argument("--disable-smooth-scrolling")
    settings = {
        "download.default_directory": str(downloads),
        "profile.default_content_setting_values.automatic_downloads": 1,
    }
    options.add_experimental_option("prefs", settings)
    options.set_capability("goog:loggingPrefs", {"browser": "WARNING"})
    return webdriver.Chrome(options, webdriver.ChromeService(found("chromedriver")))


def firefox(downloads):
    options = webdriver.FirefoxOptions()
    options.binary_location = found("firefox-esr", "firefox")
    options.add_argument("-headless")
    options.set_preference("browser.download.folderList", 2)
    options.set_preference("browser.download.dir", str(downloads))
    options.set_preference("browser.download.alwaysOpenPanel", False)
    # As users have it. WebDriver turns it off, and then all files share one storage.
    options.set_preference("security.fileuri.strict_origin_policy", True)
    options.set_preference("general.smoothScroll", False)
    options.set_preference("network.dns.disabled", True)
    options.set_preference("network.proxy.type", 0)
    return webdriver.Firefox(options, webdriver.FirefoxService(found("geckodriver")))


@pytest.fixture(scope="session", params=[chromium, firefox])
def browser(request, tmp_path_factory):
    downloads = tmp_path_factory.mktemp("downloads")
    with request.param(downloads) as driver:
        driver.set_window_size(1100, 800)
        yield driver, downloads


@pytest.fixture
def opened(browser, tmp_path):
    """Runs a command, and opens its page.html. That must not err, nor ask for anything."""
    tab = Tab(*browser, tmp_path)

    def open_page(script, stdin=b""):
        tab.remake(script, stdin)
        return tab

    yield open_page
    assert tab.close() == []
