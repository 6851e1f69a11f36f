"""The `http` step. A redirect is not followed: one to a sign-in page would turn a refused write into a 200."""

from collections.abc import Mapping
from email.message import Message
from urllib.parse import urljoin, urlsplit

import requests
import urllib3
from urllib3.exceptions import ConnectTimeoutError

from arbigent.backend.answers import LARGEST, Answer, Examiner, hide_what_is_captured
from arbigent.backend.content import rendered
from arbigent.core.addresses import is_http_url
from arbigent.core.browser import BrowserSetup
from arbigent.core.errors import EnvironmentFault, LastingFailure, StepFailure
from arbigent.core.secrets import Secrets
from arbigent.screen.session import DeviceSession
from arbigent_dsl.language.payloads import render_url
from arbigent_dsl.language.tree import AnswerPart
from arbigent_dsl.plan.nodes import HttpNode

_USUAL_TIMEOUT_MS = 30_000
_CHUNK_BYTES = 2**16
_SHORTEST_CREDENTIAL = 8


class HttpCalls:
    """One attempt's. It keeps the cookies that it is sent, unless there is a browser to keep them."""

    def __init__(self) -> None:
        self._jar = requests.cookies.RequestsCookieJar()

    def send(self, node: HttpNode, session: DeviceSession, base_url: str) -> None:
        call, browser = node.call, session.driver.browser()
        url = _address(node, session.values, base_url)
        headers, body = rendered(call.content, session.values)
        setup = browser.setup if browser else BrowserSetup()
        headers, verify = setup.headers_for(url) | headers, not setup.settings.ignore_https_errors
        cookies = list(browser.cookies_for(url)) if browser else []
        if cookies:
            headers.setdefault("cookie", "; ".join(f"{name}={value}" for name, value in cookies))
        seconds = (node.timeout_ms or _USUAL_TIMEOUT_MS) / 1000
        asked = f"{call.method} {urlsplit(url).path or '/'}"
        try:
            response, content = session.waiter.clock.call(
                lambda: self._exchange(
                    call.method, url, headers, body, seconds, keep_cookies=not browser, verify=verify
                ),
                seconds,
            )
        except OSError as error:
            raise _unanswered(error, asked, url, seconds) from error
        if browser and (sent := response.raw.headers.getlist("set-cookie")):
            browser.accept_cookies(url, sent)
        # An error page may list the request's headers.
        known = [*cookies, *((one.name, one.value or "") for one in (*self._jar, *response.cookies))]
        known.append(("authorization", headers.get("authorization", "").rpartition(" ")[2]))
        hidden = {f"{name} {at}": value for at, (name, value) in enumerate(known) if len(value) >= _SHORTEST_CREDENTIAL}
        answer = _answer(asked, response, content)
        hide_what_is_captured(answer, call.captures, session)
        examiner = Examiner(
            answer, session.values, Secrets({**session.secrets.values, **hidden}, session.secrets.forms)
        )
        succeeded = 200 <= response.status_code < 300
        try:
            examiner.require(call.expect, AnswerPart("status"), succeeded=succeeded, usual="a status from 200 to 299")
        except StepFailure as failure:
            if response.is_redirect:
                failure.hint = f"a redirect is not followed; if it is right, expect status == {response.status_code}"
            raise
        session.capture(examiner.capture(call.captures))

    def _exchange(
        self,
        method: str,
        url: str,
        headers: Mapping[str, str],
        body: bytes | None,
        seconds: float,
        keep_cookies: bool,
        verify: bool,
    ) -> tuple[requests.Response, bytes]:
        with requests.Session() as client:
            if not verify:
                urllib3.disable_warnings(urllib3.exceptions.InsecureRequestWarning)
            if keep_cookies:
                client.cookies = self._jar
            # Requests would read a redirect's whole body, to prepare the request that follows it.
            client.resolve_redirects = lambda *_, **__: iter(())  # type: ignore[method-assign, assignment]
            encoded = {name: value.encode(errors="replace") for name, value in headers.items()}
            # An `auth` that changes nothing keeps a .netrc from replacing the step's own Authorization header.
            auth = None if urlsplit(url).username else (lambda same: same)
            with client.request(
                method, url, headers=encoded, data=body, auth=auth, timeout=seconds, stream=True, verify=verify
            ) as got:
                content = bytearray()
                for chunk in got.iter_content(_CHUNK_BYTES):
                    content += chunk
                    if len(content) > LARGEST:
                        raise LastingFailure(f"the answer to {method} is larger than {LARGEST // 10**6} MB")
        return got, bytes(content)


def _address(node: HttpNode, values: Mapping[str, str], base_url: str) -> str:
    try:
        url = urljoin(base_url, render_url(node.call.url, values).strip())
    except ValueError as error:
        raise LastingFailure(str(error)) from None
    if not is_http_url(url):
        hint = "start it with http:// or https://" + ", or set settings.web.baseUrl" * (not base_url)
        raise LastingFailure(f'"{url}" is not an address to send a request to', hint=hint)
    return url


def _answer(asked: str, response: requests.Response, content: bytes) -> Answer:
    declared = Message()
    declared["Content-Type"] = response.headers.get("Content-Type", "")
    try:
        body = content.decode(declared.get_content_charset("utf-8"), errors="replace")
    except LookupError:
        body = content.decode(errors="replace")
    headers = {name.lower(): value for name, value in response.headers.items()}
    summary = f"{asked} was answered {response.status_code}"
    if response.is_redirect:
        summary += f", a redirect to {headers['location'].partition('?')[0]}"
    return Answer(summary, {"status": response.status_code, "body": body}, "body", headers)


def _unanswered(error: BaseException, asked: str, url: str, seconds: float) -> Exception:
    """Only a request that never reached the app may be tried again unasked."""
    causes = [error]
    while cause := causes[-1].__cause__ or causes[-1].__context__:
        causes.append(cause)
    # A refused connection and an unknown host are of this class too.
    if any(isinstance(one, ConnectTimeoutError | requests.exceptions.SSLError) for one in causes):
        return EnvironmentFault(f"{asked} could not reach {urlsplit(url).netloc.rpartition('@')[2]}: {causes[-1]}")
    if any(isinstance(one, TimeoutError) for one in causes):
        return StepFailure(f"{asked} was not answered within {seconds:g} s", hint="give the step a longer timeoutMs")
    return StepFailure(f"{asked} got no answer: {causes[-1]}")
