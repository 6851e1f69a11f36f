goal: Print the board
actions:
- do: click
  target: button "Print" in group containing heading "Board"
  effects:
  - visible "Sent to the printer"
- do: wait
  milliseconds: 2000
  effects:
  - visible "Printed"
proof:
- visible "Printed"
formatVersion: 1
