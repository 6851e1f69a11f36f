"""The stock Settings app, with the parts that `arbigent doctor --thorough` looks for."""

from arbigent.core.geometry import Rect
from tests.support.devices.apps import Notes, Widget

ANDROID_SETTINGS, IOS_SETTINGS = "com.android.settings", "com.apple.Preferences"
BUILD, DEVICE_NAME = "AP4A.250105.002", "Phone of the QA team"


class Settings(Notes):
    """On Android the first page has a bar that leads to the search field. On iOS it has the field."""

    name, scheme = "Settings", "prefs"

    def __init__(self, *, search_bar, toast=None):
        self.search_bar, self.has_search, self.toast = search_bar, True, toast
        self.taps_to_be_a_developer = 7
        self.is_developer = False
        super().__init__()

    def _reset(self):
        super()._reset()
        self.fields, self._countdown = {"query": ""}, self.taps_to_be_a_developer

    def widgets(self):
        if self.page == "rename":
            return [Widget("text", "parentPanel", "Gerätename", Rect(20, 300, 320, 100))]
        if self.page == "about":
            rows = ((DEVICE_NAME, 100), (BUILD, 1100))
            places = ((text, Rect(20, top - self.offset, 320, 40)) for text, top in rows)
            return [Widget("text", "summary", text, place) for text, place in places if 0 <= place.top < 320]
        shown = [Widget("text", "", text, Rect(20, 200 + 50 * n, 320, 40)) for n, text in enumerate(("WLAN", "Akku"))]
        place = Rect(20, 100, 320, 40)
        if self.has_search and self.search_bar and self.page == "home":
            shown.append(Widget("button", "search_action_bar", "Suchen", place))
        elif self.has_search:
            shown.append(Widget("field", "query", self.fields["query"], place, "Suchen", focused=self.edits("query")))
        return shown

    def tap(self, point, hold_ms=0):
        widget = self.widget_at(point)
        if widget and widget.id == "search_action_bar":
            self.page = "search"
        elif widget and widget.text == DEVICE_NAME:
            self.page = "rename"
        elif widget and widget.text == BUILD:
            self._countdown -= 1
            self.is_developer |= self._countdown == 0
            if self._countdown < 5 and self.toast:
                self.toast(f"Noch {self._countdown} Schritte")
        else:
            return super().tap(point, hold_ms)
        return ""

    def swipe(self, start, end):
        if self.page == "about":
            self.offset = max(0, min(self.offset + start.y - end.y, 900))
