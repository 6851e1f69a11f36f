goal: Order {{usual}}
given:
  usual: oolong
actions:
- do: click
  target: button "Order the usual"
  effects:
  - visible "Ordered"
proof:
- visible paragraph "Ordered"
formatVersion: 1
