"""`arbigent doctor --thorough`: what only a real device can show, tried in its own Settings app."""
