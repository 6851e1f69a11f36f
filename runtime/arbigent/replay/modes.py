from typing import Literal

RoutesMode = Literal["auto", "frozen", "refresh", "off"]
