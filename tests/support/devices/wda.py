"""A simulated WebDriverAgent, and the usbmuxd through which a real device's is reached."""

import base64
import http.client
import json
import plistlib
import re
import socket
import struct
import uuid

from arbigent.core.geometry import Point
from tests.support.devices.faults import DROP_AFTER, DROP_BEFORE
from tests.support.devices.serving import Listener, accept_all, exactly, hang_up, in_background

_STATUSES = {
    **dict.fromkeys(("invalid session id", "unknown command", "no such element", "no such alert"), 404),
    "unknown error": 500,
}
_ORIENTATIONS = (
    "PORTRAIT",
    "LANDSCAPE",
    "UIA_DEVICE_ORIENTATION_LANDSCAPERIGHT",
    "UIA_DEVICE_ORIENTATION_PORTRAIT_UPSIDEDOWN",
)
_TV_BUTTONS = ("up", "down", "left", "right", "select", "menu", "playpause", "home")


def error(kind, message):
    return {"error": kind, "message": message, "traceback": ""}


class WebDriverAgent(Listener):
    def __init__(self, device):
        super().__init__(self.serve)
        self.device = device
        self.url = f"http://127.0.0.1:{self.port}"
        self.session, self.session_app, self.tap_path = None, None, "/wda/tap"
        self.requests, self.typed, self.starts = [], [], 0

    def start(self):
        self.session = None
        self.starts += 1
        super().start()

    def serve(self, connection):
        with connection, connection.makefile("rb") as wire:
            method, path, _ = wire.readline().decode().split()
            body = json.loads(wire.read(int(http.client.parse_headers(wire).get("Content-Length", 0))) or "{}")
            self.requests.append(request := f"{method} {re.sub('^/session/[^/]+', '~', path)}")
            value = fault = self.device.faults.take(request)
            if fault in (None, DROP_AFTER):
                with self.device.lock:
                    value = self._answer(method, path, body)
            if fault not in (DROP_BEFORE, DROP_AFTER):
                status = _STATUSES.get(value["error"], 400) if isinstance(value, dict) and "error" in value else 200
                reply = json.dumps({"sessionId": self.session, "value": value}).encode()
                connection.sendall(b"HTTP/1.1 %d OK\r\nContent-Length: %d\r\n\r\n%s" % (status, len(reply), reply))

    def _answer(self, method, path, body):
        if self.device.maestro_runs:
            return error("unknown error", "Not authorized for performing UI testing actions")
        found = re.fullmatch(r"/session/([^/]+)(/.*)", path)
        if found and found[1] != self.session:
            return error("invalid session id", "Session does not exist")
        request = f"{method} ~{found[2]}" if found else f"{method} {path}"
        handlers = [self._about, self._apps, self._keys] + ([] if self.device.tv else [self._touch])
        for handler in handlers:
            if (value := handler(request, body)) is not NotImplemented:
                return value
        return error("unknown command", f"Unhandled endpoint: {path}")

    def _about(self, request, body):
        device = self.device
        match request, body:
            case "GET /status", _:
                return {"ready": True, "os": {"name": "tvOS" if device.tv else "iOS", "version": "18.2"}}
            case "GET /wda/device/info", _:
                return {"name": device.name, "isSimulator": device.simulator}
            case "POST /session", {"capabilities": capabilities}:
                if self.session_app:
                    device.apps[self.session_app].stop()
                self.session, self.session_app = str(uuid.uuid4()), capabilities.get("alwaysMatch", {}).get("bundleId")
                if self.session_app:
                    device.apps[self.session_app].stop()
                    device.show(self.session_app)
                return {"sessionId": self.session, "capabilities": {}}
            case "POST ~/appium/settings", {"settings": settings}:
                device.settings |= settings
                return device.settings
            case "GET ~/source?format=json", _:
                # `respectSystemAlerts` counts only in a session that has an app of its own.
                asked = device.settings.get("defaultActiveApplication") == "com.apple.springboard"
                return _spelled(device.tree(of_springboard=device.alert_is_active or asked))
            case "GET ~/alert/text", _:
                return device.alert or error("no such alert", "An attempt was made to operate on a modal dialog")
            case "GET /screenshot", _:
                return base64.b64encode(device.screenshot()).decode()
            case "POST ~/orientation", {"orientation": orientation} if orientation in _ORIENTATIONS:
                device.orientation = orientation
                return None
        return NotImplemented

    def _apps(self, request, body):
        device = self.device
        app = device.apps.get(body.get("bundleId"))
        match request:
            case "GET /wda/activeAppInfo":
                return {"bundleId": device.front if device.app and not device.alert else "com.apple.springboard"}
            case "POST ~/wda/apps/state":
                return 1 if not (app and app.running) else 4 if app is device.app else 3
            case "POST ~/wda/apps/launch" if app:
                device.show(body["bundleId"], body["arguments"])
                return None
            case "POST ~/wda/apps/launch":
                return error("unknown error", f"Application info provider returned nil for {body['bundleId']}")
            case "POST ~/wda/apps/terminate":
                return app and app.stop()
            case "POST ~/url":
                return None if device.open(body["url"]) else error("unknown error", "The URL cannot be opened")
        return NotImplemented

    def _keys(self, request, body):
        device = self.device
        editing = device.app and device.app.editing
        match request, body:
            case "POST ~/wda/keys", {"value": [*characters]}:
                # It types at once, whether or not anything takes the keys.
                self.typed.append(("".join(characters), body.get("frequency")))
                return device.app.write("".join(characters)) if editing and not device.keyboard_delay else None
            case "POST ~/elements", {"using": "class name", "value": "XCUIElementTypeKeyboard"}:
                return [{"ELEMENT": "KE75"}] if device.keyboard_is_up() else []
            case "GET ~/element/F1E1D/rect", _:
                field = device.active_field()
                return {"x": field.left, "y": field.top, "width": field.width, "height": field.height}
            case "GET ~/element/active", _:
                return {"ELEMENT": "F1E1D"} if device.active_field() else error("no such element", "unable to find")
            case "POST ~/element/F1E1D/clear", _:
                return device.app.clear_field()
            case "POST ~/elements", {"using": "class name", "value": "XCUIElementTypePickerWheel"}:
                return [{"ELEMENT": f"W{n}"} for n in range(len(device.wheels))]
            case _, {"value": [label]} if wheel := re.fullmatch(r"POST ~/element/W(\d)/value", request):
                if label not in map(str, range(60)):
                    return error("invalid element state", f"Requested adjust to value '{label}' which is not possible")
                device.wheels[int(wheel[1])] = label
                return None
            case "POST ~/wda/pressButton", {"name": name}:
                known = _TV_BUTTONS if device.tv else ("home", "volumeUp", "volumeDown")
                return device.press(name) if name in known else error("unknown error", f"'{name}' is not supported")
        return NotImplemented

    def _touch(self, request, body):
        device = self.device
        match request.removeprefix("POST ~"), body:
            case self.tap_path, {"x": x, "y": y}:
                return device.tap(Point(x, y))
            case "/wda/doubleTap", {"x": x, "y": y}:
                return device.tap(Point(x, y)) or device.tap(Point(x, y))
            case "/wda/touchAndHold", {"x": x, "y": y, "duration": seconds} if seconds < 60:
                return device.tap(Point(x, y), seconds * 1000)
            case "/wda/dragfromtoforduration", {"duration": hold}:
                way = Point(body["fromX"], body["fromY"]), Point(body["toX"], body["toY"])
                device.app.dragged = way if hold >= 0.5 else device.swipe(*way)
                return None
            case "/actions", {"actions": [{"type": "pointer", "id": _, "actions": [start, down, end, up]}]}:
                if (down["type"], up["type"]) == ("pointerDown", "pointerUp"):
                    return device.swipe(Point(start["x"], start["y"]), Point(end["x"], end["y"]))
        return NotImplemented


def _spelled(node):
    spelled = {
        "type": node["kind"],
        "rawIdentifier": node["identifier"],
        "name": node["identifier"] or node["label"],
        "label": node["label"],
        "value": node["value"] or ("1" if node["kind"] == "Button" and node["selected"] else None),
        "traits": "Selected" if node["selected"] else "",
        "placeholderValue": node["placeholder"],
        "rect": node["frame"],
        "isEnabled": "1",
        "isVisible": str(int(node["visible"])),
        "isFocused": str(int(node["focused"])),
    }
    return spelled | ({"children": list(map(_spelled, node["children"]))} if node["children"] else {})


class Usbmuxd:
    def __init__(self, path):
        self.path, self.devices, self.ports = str(path), [], []
        self._socket = socket.socket(socket.AF_UNIX)
        self._socket.bind(self.path)
        self._socket.listen()
        in_background(accept_all, self._socket, self._serve)

    def close(self):
        hang_up(self._socket)

    def _serve(self, connection):
        with connection, connection.makefile("rb") as wire:
            while True:
                length, _, _, tag = struct.unpack("<4I", exactly(wire, 16))
                request = plistlib.loads(exactly(wire, length - 16))
                connects = request["MessageType"] == "Connect"
                device = self.devices[request["DeviceID"] - 1] if connects else None
                listed = [
                    {
                        "MessageType": "Attached",
                        "DeviceID": n,
                        "Properties": {"SerialNumber": one.udid, "ConnectionType": "USB"},
                    }
                    for n, one in enumerate(self.devices, 1)
                ]
                refused = connects and not device.wda.listening
                reply = plistlib.dumps({"MessageType": "Result", "Number": 3 if refused else 0, "DeviceList": listed})
                connection.sendall(struct.pack("<4I", 16 + len(reply), 1, 8, tag) + reply)
                if connects and not refused:
                    self.ports.append(socket.ntohs(request["PortNumber"]))
                    return device.wda.serve(connection)
