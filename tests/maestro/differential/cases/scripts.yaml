page: actions.html
cases:
  the header's env beats the caller's unless it is a default:
    env: {FIXED: outside, OPEN: outside}
    header: |
      env:
        FIXED: header
        OPEN: ${OPEN || 'header'}
        UNSET: ${UNSET || 'header'}
    flow: |
      - evalScript: ${output.value = [FIXED, OPEN, UNSET].join()}
    output: header,outside,header
  values do not see their siblings:
    header: |
      env:
        FIRST: 007
        SECOND: ${FIRST}
    flow: |
      - evalScript: ${output.value = FIRST + ' ' + SECOND}
    output: 007 undefined
  a subflow's env ends with it:
    env: {WHO: top}
    flow: |
      - runFlow: {file: sub.yaml, env: {WHO: caller, OWN: caller}}
      - evalScript: ${tell(WHO + ' ' + OWN)}
    files:
      sub.yaml: |
        url: unused
        env: {OWN: sub}
        ---
        - evalScript: ${tell(WHO + ' ' + OWN)}
    saw: [caller sub, top undefined]
  a variable's value is data:
    env: {ODD: "${1 + 1} \"é\" '%41'\n\\${x} 😀", EMPTY: ""}
    flow: |
      - evalScript: ${output.value = ODD + EMPTY}
    output: "${1 + 1} \"é\" '%41'\n\\${x} 😀"
  the flow knows its file name:
    flow: |
      - evalScript: ${output.value = MAESTRO_FILENAME + MAESTRO_SHARD_ID + MAESTRO_SHARD_INDEX}
    output: flow10
  how values become text:
    flow: |
      - runFlow:
          env:
            TEXT: ${1 / 4} ${6 / 2} ${null} ${nothing} ${1 < 2} \${kept} ${}.
          commands:
            - evalScript: ${output.value = TEXT}
    output: 0.25 3 null undefined true ${kept} .
  output is shared and holds objects and functions:
    flow: |
      - runScript: define.js
      - runFlow:
          commands:
            - evalScript: ${output.value = output.greet(output.user.name)}
    files:
      define.js: |
        output.user = { name: "Ada" };
        output.greet = (name) => "Hello " + name;
    output: Hello Ada
  an object is captured as JSON:
    flow: |
      - runScript: define.js
    files:
      define.js: "output.value = { tags: ['a', 1] };"
    output: '{"tags":["a",1]}'
  declarations stay inside a script:
    flow: |
      - runScript: declare.js
      - runScript: declare.js
      - evalScript: ${output.value = typeof fixed + ' ' + typeof loose}
    files:
      declare.js: const fixed = 1; var loose = 2;
    output: undefined undefined
  http and json:
    flow: |
      - runScript: fetch.js
    files:
      fetch.js: |
        const reply = http.post(WITNESS, { body: "from a script" });
        const missing = http.get(PAGE.replace("actions", "missing"));
        output.value = [reply.ok, json(reply.body).heard, missing.status, missing.ok].join();
    saw: [from a script]
    output: true,from a script,404,false
  relativePoint and faker:
    flow: |
      - assertTrue: ${faker.name().firstName().length > 0}
      - evalScript: ${output.value = relativePoint(0.131, 0.5)}
    output: 14%,50%
  an error in an expression fails its command:
    flow: |
      - assertTrue: true
      - inputText: ${missing.field}  # fails
  a script's syntax error fails it:
    flow: |
      - runScript: broken.js  # fails
    files:
      broken.js: const = ;
  an object or an array in an expression:
    flow: |
      - runFlow:
          env:
            TEXT: "${[1, 'a']} ${({a: 1})}"
          commands:
            - evalScript: ${tell(TEXT)}
    saw: ['(2)[1, "a"] {a: 1}']
    builtin:
      saw: ['[1,"a"] {"a":1}']
  numbers, dates and order in English:
    flow: |
      - runScript: format.js
    files:
      format.js: |
        const night = new Date(2026, 0, 5, 0, 7, 9), noon = new Date(2026, 10, 25, 13, 7, 9);
        const numbers = [1234567.8915, 1.0005, -1000, 0.9999, 10.5, 12345n].map((each) => each.toLocaleString("en-US"));
        const dates = [night.toLocaleDateString("en-US"), night.toLocaleTimeString("en-US"), noon.toLocaleString("en-GB")];
        const names = ["b", "Ab", "a b", "B", "ab", "_z", "9", "a"].sort((one, other) => one.localeCompare(other, "en"));
        output.value = [...numbers, ...dates, names].join(" | ").replace("\u202f", "~");
    output: 1,234,567.892 | 1.001 | -1,000 | 1 | 10.5 | 12,345 | 1/5/2026 | 12:07:09~AM | 25/11/2026, 13:07:09 | _z,9,a,a b,ab,Ab,b,B
  an assignment to a variable lasts for one evaluation:
    env: {WHO: before}
    flow: |
      - evalScript: ${WHO = 'after'}
      - evalScript: ${output.value = WHO}
    output: before
