goal: Hold a card and swipe it
actions:
- do: long_press
  target: button "Plan"
  effects:
  - visible "Held"
- do: swipe
  target: button "Build"
  direction: left
  effects:
  - visible "Felt Swipe"
proof:
- visible "Held"
- visible "Felt Swipe"
formatVersion: 1
