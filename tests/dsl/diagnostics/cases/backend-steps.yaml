settings: {web: {baseUrl: "http://localhost:8000"}}
scenarios:
  - id: requests
    steps:
      - http: POST /api/notes
      - http: {url: /api/notes, json: {"{{key}}": 1}, form: {a: b}, headers: {X Name: a, Authorization: Bearer abc}}
      - http: {url: /api/notes, body: '{"title": "{{title}}"}'}
        expect:
          - visible "Saved"
          - status == "201"
          - stdout contains "a"
          - json("$.a[") == 1
      - expect: json("$.id") == 1
      - mock: {request: /api/rates}
      - reload: false
  - id: programs
    steps:
      - run: ./seed.sh {{item}}
      - run: ["{{program}}", a]
      - run: [bash, -ec, "echo {{item}}"]
        capture: {code: status}
  - id: on-a-phone
    os: android
    steps:
      - mock: {request: GET "/api/rates"}
