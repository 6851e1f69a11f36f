"""A toy app with a server behind it, whose traffic it reports as the web driver does."""

import json
from dataclasses import replace

from arbigent.core.evidence import HttpRequest
from tests.support.toy_app import Todos


class ServedTodos(Todos):
    """Shows a new row at once, whatever the server answers. `statuses` are its answers in turn, and the last repeats.

    `stored` outlives an attempt, as a database does. An answer takes `delay` seconds.
    """

    def __init__(self, *items, statuses=(201,), path="/api/todos", delay=0.0, also=(), **more):
        super().__init__(*items, **more)
        self.statuses, self.path, self.delay, self.also = list(statuses), path, delay, also
        self.stored, self.happened = [], []

    def start(self):
        super().start()
        self.happened = []

    def events(self):
        self._run_timers()
        return tuple(self.happened)

    def add(self):
        self.send({"title": self.fields.get("title", "")})
        self.happened += self.also
        super().add()

    def send(self, data):
        at, status = len(self.happened), self.statuses.pop(0) if self.statuses[1:] else self.statuses[0]
        url = f"http://toy.test{self.path}"
        self.happened.append(HttpRequest(method="POST", url=url, body=json.dumps(data), pending=True))

        def answer():
            self.happened[at] = replace(self.happened[at], status=status, pending=False)
            self.stored += [data] * (status < 400)

        self.later(self.delay, answer)


class HookedTodos(ServedTodos):
    """`on_start`, `on_add`, `on_remove` and `on_toggle` are given the app, and say what else it does."""

    def __init__(self, *items, **hooks):
        super().__init__(*items)
        self.hooks = hooks

    def _hook(self, name):
        self.hooks.get(name, lambda _: None)(self)

    def request(self, method, path, body="", status=200, delay=0.0, end=None, **more):
        at, url = len(self.happened), path if "//" in path else f"http://toy.test{path}"
        self.happened.append(HttpRequest(method=method, url=url, body=body, pending=True, **more))

        def answer():
            self.happened[at] = replace(self.happened[at], pending=False, **(end or {"status": status}))

        self.later(delay, answer)

    def save(self, path="/api/todos", **more):
        self.request("POST", path, json.dumps({"title": self.fields.get("title", "")}), **more)

    def start(self):
        super().start()
        self._hook("on_start")

    def add(self):
        self.hooks.get("on_add", HookedTodos.save)(self)
        Todos.add(self)

    def remove(self, item):
        self._hook("on_remove")
        super().remove(item)

    def toggle(self, item):
        super().toggle(item)
        self._hook("on_toggle")


def saying(html):
    def on_add(app):
        app.save()
        app.below = html

    return on_add
