# The claims app, which has a real server: goals, and changes to the app. `catalogue.py` describes the format.
# Each `expect` looks only at the screen, as most do.
goals:
  add:
    goal: Add a claim for "Taxi" with the amount 31
    expect: ['visible "Claim added"', 'visible row containing "Taxi" containing "31"']
    steps:
      - [item, input_text, 'textbox "Item"', { text: Taxi }]
      - [amount, input_text, 'textbox "Amount"', { text: "31" }]
      - [add, click, 'button "Add claim"']
    cites: ['"Claim added"', '\] \w+ "Taxi']
  remove:
    goal: Delete the claim for the train
    expect: ['not visible "Train"', 'visible "Hotel"']
    steps:
      - [remove Train, click, 'button "Delete".*Train']
    cites: ['"Claim deleted"']
  approve:
    goal: Approve the claim for the hotel
    expect: ['visible row containing "Hotel" containing "Approved"']
    steps:
      - [approve Hotel, click, 'button "Approve".*Hotel']
    cites: [Approved]
  pay:
    goal: Pay out the claims
    expect: ['visible "Paid out 1200"']
    steps:
      - [pay, click, 'button "Pay out"']
    cites: ['"Paid out']
  move:
    goal: In the profile, change the city to "York"
    expect: ['visible "Profile saved"']
    steps:
      - [profile, click, 'link "Profile"']
      - [city, input_text, 'textbox "City"', { text: York }]
      - [save, click, 'button "Save profile"']
    cites: ['"Profile saved"', '"Based in']
  export:
    goal: Export the claims as CSV
    expect: ['visible "Export started"']
    steps:
      - [export, click, 'link "Export as CSV"']
    cites: ['"Export started"']

breaking:
  # Refused
  - name: The save is answered 500
    goals: [add]
    replace: { app.py: { 'data["claims"].append(claim)': 'return as_json({}, 500)' } }
  - name: The save is answered 422
    goals: [add]
    replace: { app.py: { 'data["claims"].append(claim)': 'return as_json({"amount": "too high"}, 422)' } }
  - name: The delete is answered 403
    goals: [remove]
    replace: { app.py: { 'data["claims"].remove(find(data, number))': 'return as_json({}, 403)' } }
  - name: The endpoint is gone, and the page still calls it
    goals: [add]
    replace: { app.py: { '"POST /api/claims"': '"POST /api/v2/claims"' } }
  - name: The save is redirected to a sign-in page
    goals: [add]
    replace:
      app.py:
        'data["claims"].append(claim)': 'return 302, {"Location": "/sign-in"}, ""'
        "ROUTES = {": 'ROUTES = {"GET /sign-in": lambda *_: as_page("<h1>Sign in</h1>"),'
  - name: The save is refused in the body of a 200
    goals: [add]
    replace: { app.py: { 'data["claims"].append(claim)': 'return as_json({"ok": False, "error": "over budget"})' } }
  - name: The connection is dropped
    goals: [add]
    replace:
      app.py: { 'data["claims"].append(claim)': raise ConnectionError }
      index.html: { '"/api/claims", claim);': '"/api/claims", claim).catch(() => {});' }
  - name: The payment fails at the first try only
    goals: [pay]
    replace:
      app.py:
        "def pay(data, body):": |-
          failures = [as_json({}, 502)]
          def pay(data, body):
              if failures: return failures.pop()
  # Late
  - name: The save is refused after most of a second
    goals: [add]
    replace: { app.py: { 'data["claims"].append(claim)': 'return after(0.8, as_json({}, 500))' } }
  - name: The save is never answered
    goals: [add]
    replace: { app.py: { 'data["claims"].append(claim)': return NEVER } }
  - name: The delete is sent late, and refused
    goals: [remove]
    replace:
      app.py: { 'data["claims"].remove(find(data, number))': 'return as_json({}, 409)' }
      index.html: { 'send("DELETE", `/api/claims/${claim.id}`);': 'setTimeout(send, 300, "DELETE", `/api/claims/${claim.id}`);' }
  # Missing
  - name: The save is not sent
    goals: [add]
    replace: { index.html: { 'await send("POST", "/api/claims", claim)': "null" } }
  - name: The save is not sent, but analytics with the same values are
    goals: [add]
    replace: { index.html: { '"/api/claims", claim)': '"/api/track", { event: "claim added", ...claim })' } }
  - name: The mutation is not sent, but a query is
    goals: [approve]
    replace: { index.html: { "mutation Approve($id: ID!) { approve(id: $id)": "query Claim($id: ID!) { claim(id: $id)" } }
  - name: The new row is gone when the list is read again
    goals: [add]
    replace:
      app.py: { 'data["claims"].append(claim)': pass }
      index.html: { '"/api/claims", claim);': '"/api/claims", claim); load();' }
  - name: The delete goes to another row
    goals: [remove]
    replace: { index.html: { "/api/claims/${claim.id}": "/api/claims/${claim.id - 1}" } }
  - name: The download does not start
    goals: [export]
    script: byId("export").addEventListener("click", (event) => event.preventDefault());
  - name: The download is answered 500
    goals: [export]
    replace: { app.py: { 'data["exports"].append(text)': 'return as_json({}, 500)' } }
  # Emptied
  - name: The save carries an empty item
    goals: [add]
    replace: { index.html: { '"/api/claims", claim)': '"/api/claims", { ...claim, item: "" })' } }
  - name: The save carries the amount in cents
    goals: [add]
    replace: { index.html: { '"/api/claims", claim)': '"/api/claims", { ...claim, amount: `${claim.amount}00` })' } }
  - name: The form's field has lost its name
    goals: [move]
    replace: { app.py: { ' name="city"': "" } }
  - name: The server ignores the form, and says that it saved
    goals: [move]
    replace: { app.py: { 'data["city"] = city': pass } }
  - name: The download is empty
    goals: [export]
    replace: { app.py: { 'data["exports"].append(text)': 'data["exports"].append(text := "")' } }
  # Doubled
  - name: The save is sent twice
    goals: [add]
    replace: { index.html: { "const saved =": 'send("POST", "/api/claims", claim); const saved =' } }
  - name: The payment is sent twice
    goals: [pay]
    script: byId("pay").addEventListener("click", byId("pay").onclick.bind(null));
  - name: The server stores the claim twice, and the list shows both
    goals: [add]
    replace:
      app.py: { 'data["claims"].append(claim)': 'data["claims"] += [claim, claim]' }
      index.html: { '"/api/claims", claim);': '"/api/claims", claim); load();' }
  - name: The total goes from 1200 to 9900
    goals: [pay]
    replace: { app.py: { "total = sum(": "total = 8700 + sum(" } }
  # GraphQL
  - name: The mutation gets a 200 with errors
    goals: [approve]
    replace:
      app.py:
        'find(data, request["variables"]["id"])["state"] = "Approved"': 'return as_json({"errors": [{"message": "Forbidden"}]})'
  - name: The mutation gets errors beside null data
    goals: [approve]
    replace:
      app.py:
        'find(data, request["variables"]["id"])["state"] = "Approved"': >-
          return as_json({"data": {"approve": None}, "errors": [{"message": "Locked", "path": ["approve"]}]})
  # Exceptions
  - name: The handler throws before it sends
    goals: [add]
    replace: { index.html: { "event.target.reset();": "event.target.reset(); claim.owner.id;" } }
  - name: The handler throws after the save, and leaves the form filled in
    goals: [add]
    replace:
      index.html:
        "event.target.reset();": ""
        '"/api/claims", claim);': '"/api/claims", claim); saved.form.reset();'
  # Page loads
  - name: The form is answered 500, with the page that says it saved
    goals: [move]
    replace: { app.py: { 'data["city"] = city': 'return as_page(profile(city, "Profile saved"), 500)' } }
  - name: The page after the redirect is a 500, cut off before its form
    goals: [move]
    replace:
      app.py:
        "def show_profile(data, body, saved):": |-
          def show_profile(data, body, saved):
              if saved: return as_page(profile(data["city"], "Profile saved").partition("<form")[0], 500)
  - name: The profile page is a 503
    goals: [move]
    replace: { app.py: { 'return as_page(profile(data["city"]': 'return as_page("<h1>Back soon</h1>", 503) or (profile(data["city"]' } }
  # Other languages, with no color and no role
  - name: A refusal in German, from a 201
    goals: [add]
    replace:
      app.py: { 'data["claims"].append(claim)': 'claim["remark"] = "Der Antrag konnte nicht gespeichert werden."' }
      index.html: { '"/api/claims", claim);': '"/api/claims", claim); say("remark", (await saved.json()).remark);' }
  - name: A refusal in Japanese, from a 409
    goals: [remove]
    replace:
      app.py: { 'data["claims"].remove(find(data, number))': 'return as_json({}, 409)' }
      index.html: { "${claim.id}`);": '${claim.id}`).then((reply) => reply.ok || say("remark", "削除できませんでした"));' }
  - name: The form comes back with a refusal in French
    goals: [move]
    replace: { app.py: { 'data["city"] = city': 'return as_page(profile(data["city"], "Cette ville est inconnue."))' } }

unseen:
  - name: The server answers 201 and stores nothing
    goals: [add]
    replace: { app.py: { 'data["claims"].append(claim)': pass } }
  - name: The server deletes another row
    goals: [remove]
    replace: { app.py: { "remove(find(data, number))": "remove(find(data, 1))" } }
  - name: The server books the payment twice
    goals: [pay]
    replace: { app.py: { 'data["payments"].append(total)': 'data["payments"] += [total, total]' } }

harmless:
  - name: Unchanged
  - name: Analytics on the same site
    goals: [add, approve]
    script: &analytics |
      addEventListener("click", ({ target }) => send("POST", "/api/track", { clicked: target.textContent, at: Date.now() }));
  - name: Analytics on the same site, which are down
    goals: [add]
    script: |
      addEventListener("click", () => send("POST", "/api/down/track", { at: Date.now() }));
  - name: Analytics on the same site are removed
    goals: [add]
    before: { script: *analytics }
  - name: Analytics of a third party, with what was typed
    goals: [add]
    script: |
      addEventListener("change", ({ target }) =>
        fetch(`${THIRD_PARTY}/vendor/collect`, { method: "POST", mode: "no-cors", body: target.value }));
  - name: Analytics of a third party, which are down
    goals: [add, pay]
    script: |
      addEventListener("click", () => fetch(`${THIRD_PARTY}/vendor/down`, { method: "POST", mode: "no-cors" }));
  - name: Beacons, of which one is refused
    goals: [remove, move]
    script: |
      addEventListener("click", () => navigator.sendBeacon("/api/track", "click"));
      addEventListener("click", () => navigator.sendBeacon("/api/down/track", "click"));
  - name: Polling
    goals: [add, export]
    script: setInterval(() => fetch("/api/version"), 200);
  - name: Polling with a GraphQL query
    goals: [approve]
    script: setInterval(() => graphql("query Budget { budget }"), 200);
  - name: A heartbeat by POST, which the recording had too
    goals: [add]
    script: &heartbeat setInterval(() => send("POST", "/api/heartbeat", {}), 700);
    before: { script: *heartbeat }
  - name: Long polling
    goals: [add, remove]
    script: fetch("/api/events").catch(() => {});
  - name: An event stream that each click opens
    goals: [remove]
    script: addEventListener("click", () => new EventSource("/api/events"));
  - name: A slow server
    goals: [add, pay, move, export]
    replace: { app.py: { "return handler(": "return after(0.4, None) or handler(" } }
  - name: The save is sent a moment later
    goals: [add]
    replace: { index.html: { "const saved =": "await new Promise((wake) => setTimeout(wake, 300)); const saved =" } }
  - name: A moved endpoint
    goals: [add, remove]
    replace: { app.py: &moved { /api/claims: /api/v2/expenses }, index.html: *moved }
  - name: A moved form
    goals: [move]
    replace: { app.py: &account { '/profile': /account }, index.html: *account }
  - name: The save is answered 200 in place of 201
    goals: [add]
    replace: { app.py: { "as_json(claim, 201)": as_json(claim) } }
  - name: The save carries one more field
    goals: [add]
    replace:
      index.html: { '"/api/claims", claim)': '"/api/claims", { ...claim, nonce: Math.random() })' }
      app.py: { 'data["claims"].append(claim)': 'del claim["nonce"]; data["claims"].append(claim)' }
  - name: The rows have other ids
    goals: [remove, approve]
    replace: { app.py: { '{"id": 1,': '{"id": 4711,', '{"id": 2,': '{"id": 4712,' } }
  - name: The list is read again after a write
    goals: [add, remove]
    replace:
      index.html:
        '"/api/claims", claim);': '"/api/claims", claim); load();'
        "${claim.id}`);": "${claim.id}`).then(load);"
  - name: Extra reads, which get 404 and 503
    goals: [pay]
    script: addEventListener("click", () => [fetch("/api/tips"), fetch("/api/down/tips")]);
  - name: A console error
    goals: [add]
    script: 'addEventListener("click", () => console.error("Warning: each row should have a key"));'
  - name: A third party's script does not load
    goals: [add]
    script: |
      document.head.append(Object.assign(document.createElement("script"), { src: `${THIRD_PARTY}/vendor/down.js` }));
  - name: A third party's script throws
    goals: [add]
    script: |
      addEventListener("submit", () =>
        document.head.append(Object.assign(document.createElement("script"), { src: `${THIRD_PARTY}/vendor/chat.js` })));
