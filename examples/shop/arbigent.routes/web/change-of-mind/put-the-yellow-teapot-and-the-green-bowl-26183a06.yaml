goal: Put the yellow teapot and the green bowl in the cart, then open the cart
actions:
- do: click
  target: button "Add to cart" in group containing "Yellow teapot"
  effects:
  - text(id "cart-count") != "0" or visible "1" after "Cart"
- do: click
  target: button "Add to cart" in group containing "Green bowl"
  effects:
  - text(id "cart-count") != "1" or visible "2" after "Cart"
- do: click
  target: link "Cart"
  newContent: true
  effects:
  - url contains "/#/cart" or visible heading "Your cart" or visible "Remove"
proof:
- count(listitem) == 2
formatVersion: 2
