goal: Check out, with delivery to {{address}}, and pay by Mastercard
actions:
- do: click
  target: link "Cart"
  newContent: true
  effects:
  - url contains "/#/cart" or visible heading "Your cart" or visible "Remove"
- do: click
  target: button "Checkout"
  newContent: true
  effects:
  - url contains "/#/checkout" or visible heading "Delivery and payment" or visible "Address"
- do: input_text
  target: textbox "Address"
  text: '{{address}}'
  effects:
  - text(textbox "Address") == "{{address}}"
- do: select_option
  target: combobox "Card"
  text: Mastercard
  effects:
  - text(combobox "Card") == "Mastercard"
- do: click
  target: button "Place order"
  newContent: true
  writes:
  - request: POST "/api/orders"
    status: 2xx
    carries:
    - '{{address}}'
    - Mastercard
  effects:
  - url matches /\/#\/orders\/[\w-]+/ or visible heading "Order placed" or text(id "cart-count") != "1"
proof:
- visible "Order placed"
- text(id "total") == "$12.00"
formatVersion: 2
