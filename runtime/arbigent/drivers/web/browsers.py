"""The browsers that can be driven, and what each cannot do."""

from collections.abc import Iterator

from arbigent_dsl.project.settings import BrowserName, BrowserSettings

TITLES: dict[BrowserName, str] = {"chromium": "Chromium", "firefox": "Firefox", "webkit": "WebKit"}


def refusals(settings: BrowserSettings) -> Iterator[str]:
    name = settings.browser or "chromium"
    if name != "chromium" and settings.headers:
        # Playwright would add them to every request, or carry them along a redirect to another site.
        yield f'{TITLES[name]} cannot keep "headers" to one origin'
    if name == "firefox" and settings.device:
        yield 'Firefox cannot emulate a "device"; set a "viewport" instead'
