page: corners.html
cases:
  patterns are Java's:
    flow: |
      - assertVisible: '\p{Alpha}+k'
      - assertVisible: '\QAsk\E'
      - assertVisible: '[a-z&&[^b]]sk'
      - assertNotVisible: '\d|no\sbreak'
  a tenth of an element must be on the screen:
    flow: |
      - assertVisible: On the edge
      - assertNotVisible: Sliver
  what is hidden still counts as visible:
    flow: |
      - assertVisible: Hidden
  a row that its scroll box clips:
    flow: |
      - assertVisible: Last row
    builtin:
      fails: a-row-that-its-scroll-box-clips/flow.yaml:4
  an element with no text cannot be copied:
    flow: |
      - copyTextFrom: {id: empty}  # fails
  typing goes where the tap put the caret:
    flow: |
      - tapOn: {id: full}
      - inputText: "X\n"
    saw: [click full, enter WWWWWWXWWWWWW]
  typing into an editable element:
    flow: |
      - tapOn: {id: editor}
      - inputText: X
      - assertVisible: DearX
    saw: [click editor]
  a swipe between points leaves the window where it is:
    flow: |
      - assertVisible: Ask
      - swipe: {start: "50%,70%", end: "50%,30%"}
      - extendedWaitUntil: {visible: Ask, timeout: 1}
  a swipe moves the window and not the list under it:
    flow: |
      - swipe: {from: {id: list}, direction: UP}
      - assertVisible: Deep
  a tap scrolls to an element on the edge:
    flow: |
      - tapOn: On the edge
    saw: [click edge]
  typing with no field in focus:
    flow: |
      - assertVisible: Ask
      - inputText: X
    builtin:
      fails: typing-with-no-field-in-focus/flow.yaml:5
  a confirm dialog is accepted:
    flow: |
      - tapOn: Ask
    saw: [answer true, click ask]
  a screenshot equals itself:
    flow: |
      - assertVisible: Ask
      - takeScreenshot: corners
      - assertScreenshot: corners
  launch arguments become globals:
    flow: |
      - launchApp: {arguments: {mode: dark}}
      - tapOn: Show mode
    saw: [mode dark, click argue]
