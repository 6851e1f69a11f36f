goal: Take the green bowl out of the cart
actions:
- do: click
  target: button "Remove" in listitem containing "Green bowl"
  effects:
  - not visible "Green bowl"
proof:
- not visible "Green bowl"
- text(id "total") == "$36.00"
formatVersion: 2
