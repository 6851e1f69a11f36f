goal: Use the board in every way
actions:
- do: double_click
  target: button "Plan" in group containing heading "Board"
  effects:
  - visible "Opened"
- do: hover
  target: button "Build" in group containing heading "Board"
  effects:
  - visible "Felt Hover"
- do: select_text
  target: paragraph "Read the notes"
  text: notes
  effects:
  - visible "Felt SelectText"
- do: drag
  target: button "Plan" in group containing heading "Board"
  to: button "Build" in group containing heading "Board"
  altersTarget: true
- do: drag
  at: 8.3%,93.8%
  toAt: 83.3%,96.9%
  effects:
  - visible "Felt Drag"
- do: click
  at: 50%,87.5%
  effects:
  - visible "Pinned"
- do: click
  target: button "Star" in group containing heading "Board"
  altersTarget: true
- do: press_key
  key: tab
  times: 2
  effects:
  - visible "Moved on on on on on" or visible "Moved on on on on on on"
- do: scroll
  direction: up
- do: back
  effects:
  - visible "Felt Back"
- do: click
  target: button "Share"
  exactRole: true
  effects:
  - visible "Shared"
proof:
- visible paragraph "Shared"
- visible paragraph "Opened"
formatVersion: 1
