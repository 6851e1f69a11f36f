"""What a person does to a screen: one class for each action, in this package's modules.

Each is performed as one or more of the device actions below. Those are public, as `arbigent.actions.Tap` and so on.
"""

from arbigent.core.actions import *  # noqa: F403
