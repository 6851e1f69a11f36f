"""The shop's pages, and its orders at /api/orders. Start it with a port: python3 server.py 8000"""

import json
import sys
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

SITE = Path(__file__).with_name("site")
orders = {}


class Shop(SimpleHTTPRequestHandler):
    def do_GET(self):
        path = urlsplit(self.path).path
        if path == "/":
            # This tells the page that it has a server. As plain files, it keeps orders in the browser.
            page = (SITE / "index.html").read_text(encoding="utf-8")
            self.answer(200, page.replace("<body>", '<body data-orders="/api/orders">'), "text/html")
        elif path.startswith("/api/orders/"):
            order = orders.get(path.removeprefix("/api/orders/"))
            self.answer(200 if order else 404, json.dumps(order or {"error": "there is no such order"}))
        else:
            super().do_GET()

    def do_POST(self):
        try:
            order = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))))
            is_valid = self.path == "/api/orders" and order["address"].strip() and order["number"] not in orders
        except (ValueError, KeyError, TypeError, AttributeError):
            is_valid = False
        if is_valid:
            orders[order["number"]] = order
        self.answer(201 if is_valid else 400, json.dumps(order if is_valid else {"error": "this is no new order"}))

    def answer(self, status, text, kind="application/json"):
        body = text.encode()
        self.send_response(status)
        self.send_header("Content-Type", f"{kind}; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


if __name__ == "__main__":
    ThreadingHTTPServer.request_queue_size = 64
    ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), partial(Shop, directory=SITE)).serve_forever()
