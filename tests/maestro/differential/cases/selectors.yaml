page: selectors.html
cases:
  text matches the whole text in any case:
    flow: |
      - tapOn: SAVE
    saw: [click save]
  text is a regex:
    flow: |
      - tapOn: Save a.+
    saw: [click save-all]
  a part of the text is not enough:
    flow: |
      - assertVisible: Anchor
      - extendedWaitUntil: {visible: Anch, timeout: 1}  # fails
  text equal to the pattern matches:
    flow: |
      - assertVisible: Price (USD)
  an invalid regex is taken literally:
    flow: |
      - assertVisible: Size [M
  case is ignored beyond ASCII:
    flow: |
      - assertVisible: GRÖßE
  text is not trimmed:
    flow: |
      - assertVisible: " Padded "
      - extendedWaitUntil: {visible: Padded, timeout: 1}  # fails
  the text of children is not merged:
    flow: |
      - assertVisible: "Total: "
      - assertNotVisible: "Total: 12"
  the first line break is lost and the next is a space:
    flow: |
      - assertVisible: onetwo three
  unquoted scalars are resolved first:
    flow: |
      - copyTextFrom: 007
      - evalScript: ${output.value = maestro.copiedText}
      - tapOn: Yes
    saw: [click truth]
    output: "7"
  a field shows its value or else its placeholder:
    flow: |
      - assertVisible: Your email
      - assertVisible: Alice
      - assertNotVisible: Your name
  id is the id or the label or the name or the test id:
    flow: |
      - assertVisible: {id: check.*, text: A}
      - assertVisible: {id: pay-now, text: B}
      - assertVisible: {id: Close dialog, text: C}
      - assertVisible: {id: email}
  an id hides the test id:
    flow: |
      - assertVisible: {id: checkout}
      - extendedWaitUntil: {visible: {id: hidden-by-id}, timeout: 1}  # fails
  id matches after the last slash:
    flow: |
      - tapOn: {id: basket}
    saw: [click by-slash]
  text and id must be on one element:
    flow: |
      - assertVisible: B
      - assertNotVisible: {id: checkout, text: B}
  css:
    flow: |
      - copyTextFrom: {css: button.danger}
      - evalScript: ${output.value = maestro.copiedText}
    output: E
  the first in the document wins:
    flow: |
      - tapOn: Item
    saw: [click item-low]
  index counts from the top left:
    flow: |
      - tapOn: {text: Item, index: 1}
    saw: [click item-right]
  a negative index counts from the end:
    flow: |
      - tapOn: {text: Item, index: -3}
    saw: [click item-left]
  an index past the end finds nothing:
    flow: |
      - assertVisible: {text: Item, index: "${1 + 1}"}
      - extendedWaitUntil: {visible: {text: Item, index: 3}, timeout: 1}  # fails
  below:
    flow: |
      - tapOn: {text: Item, below: Anchor, index: 0}
    saw: [click item-low]
  above takes document order and not the nearest:
    flow: |
      - tapOn: {text: Item, above: Anchor}
    saw: [click item-right]
  leftOf:
    flow: |
      - tapOn: {text: Item, leftOf: Margin}
    saw: [click item-left]
  rightOf:
    flow: |
      - tapOn: {text: Item, rightOf: Anchor}
    saw: [click item-right]
  nothing lies in that direction:
    flow: |
      - assertVisible: Anchor
      - extendedWaitUntil: {visible: {text: Save, below: Anchor}, timeout: 1}  # fails
  childOf:
    flow: |
      - tapOn: {text: Buy, childOf: {id: lamp}}
    saw: [click buy-lamp]
  containsChild looks at direct children only:
    flow: |
      - tapOn: {containsChild: Lamp}
      - assertNotVisible: {id: lamp, containsChild: Sale}
    saw: [click lamp]
  containsDescendants needs every one:
    flow: |
      - tapOn: {id: mug|lamp, containsDescendants: [Buy, Sale]}
    saw: [click lamp]
  the last element that holds two others is the smallest:
    flow: |
      - tapOn: {text: Buy, childOf: {containsDescendants: [Lamp, Buy], index: -1, below: {index: 0}}}
    saw: [click buy-lamp]
  the deepest match wins:
    flow: |
      - tapOn: {id: nest}
    saw: [click inner]
  width and height within a tolerance:
    flow: |
      - tapOn: {width: 120, height: 45, tolerance: 3}
      - extendedWaitUntil: {visible: {width: 120, height: 45}, timeout: 1}  # fails
    saw: [click wide]
  the square trait:
    flow: |
      - tapOn: {text: Box, traits: square}
    saw: [click square]
  the long-text trait:
    flow: |
      - tapOn: {traits: text long-text}
    saw: [click long]
  enabled never matches on the web:
    flow: |
      - assertVisible: Locked
      - assertNotVisible: {text: Locked, enabled: false}
      - assertNotVisible: {text: Save, enabled: true}
  checked and selected and focused never match on the web:
    flow: |
      - assertVisible: {id: agree}
      - assertNotVisible: {id: agree, checked: true}
      - assertNotVisible: {id: agree, selected: false}
      - assertNotVisible: {id: agree, focused: false}
  visible means having an area on the screen:
    flow: |
      - assertVisible: Transparent
      - assertNotVisible: Gone|Far below
  a tap on a covered element:
    flow: |
      - tapOn: Covered
    saw: [click cover]
    builtin:
      fails: a-tap-on-a-covered-element/flow.yaml:4
      saw: []
  shadow DOM and SVG are not entered:
    flow: |
      - assertVisible: Anchor
      - assertNotVisible: In shadow|In picture
  frames are entered:
    flow: |
      - tapOn: In frame
    saw: [click framed]
