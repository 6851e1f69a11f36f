goal: Put the {{product}} in the cart
actions:
- do: click
  target: button "Add to cart" in group containing "{{product}}"
  effects:
  - text(id "cart-count") != "0" or visible "1" after "Cart"
proof:
- text(id "cart-count") == "1"
formatVersion: 2
