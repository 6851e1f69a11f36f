goal: Play film 1, and move on to film 2
actions:
- do: click
  target: button "Film 1"
  effects:
  - visible "Playing film 1"
- do: focus
  target: button "Film 2"
proof:
- visible "Playing film 1"
- visible button "Film 2" focused
formatVersion: 1
