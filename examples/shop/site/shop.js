// A shop to run tests against. All is kept in the browser, and orders also go to server.py where that serves it.

const ACCOUNT = { username: "alice", password: "demo-password" };
const PRODUCTS = [
  { id: "bowl", name: "Green bowl", cents: 1800, tint: "#e3eedf" },
  { id: "mug", name: "Blue mug", cents: 1200, tint: "#dfe9f6" },
  { id: "red-mug", name: "Red mug", cents: 1400, tint: "#f8e2dc" },
  { id: "teapot", name: "Yellow teapot", cents: 3600, tint: "#faf0d2" },
  { id: "vase", name: "Plum vase", cents: 2800, tint: "#eee2ee" },
  { id: "plate", name: "Slate plate", cents: 950, tint: "#e6e9ec" },
];

const state = { user: null, cookies: null, cart: {}, order: null, ...JSON.parse(localStorage.getItem("shop")) };

const find = (selector, root = document) => root.querySelector(selector);
const copyOf = (template) => find(`#${template}`).content.cloneNode(true);
const money = (cents) => `$${(cents / 100).toFixed(2)}`;
const linesOf = (cart) => PRODUCTS.filter((product) => cart[product.id]);
const totalOf = (cart) => linesOf(cart).reduce((sum, product) => sum + product.cents * cart[product.id], 0);
const countOf = (cart) => Object.values(cart).reduce((sum, quantity) => sum + quantity, 0);

function update(changes) {
  localStorage.setItem("shop", JSON.stringify(Object.assign(state, changes)));
  renderFrame();
}

function goTo(route) {
  history.pushState(null, "", route);
  render();
}

function describe(template, product, cents) {
  const item = copyOf(template);
  find(".picture", item).style.background = product.tint;
  find("img", item).src = `pictures/${product.id}.svg`;
  find(".name", item).textContent = product.name;
  find(".price", item).textContent = money(cents);
  return item;
}

function listLines(view, cart, onRemove) {
  for (const product of linesOf(cart)) {
    const line = describe("line", product, product.cents * cart[product.id]);
    find(".quantity", line).textContent = `× ${cart[product.id]}`;
    if (onRemove) find("button", line).onclick = () => onRemove(product);
    else find("button", line).remove();
    find(".lines", view).append(line);
  }
  find("#total", view).textContent = money(totalOf(cart));
}

function signInView() {
  const view = copyOf("sign-in-view");
  find("form", view).onsubmit = (event) => {
    event.preventDefault();
    const username = find("#username").value.trim();
    if (username !== ACCOUNT.username || find("#password").value !== ACCOUNT.password) {
      find(".problem").hidden = false;
      return;
    }
    update({ user: username });
    render();
  };
  return view;
}

function productsView() {
  const view = copyOf("products-view");
  for (const product of PRODUCTS) {
    const card = describe("product", product, product.cents);
    find("button", card).onclick = () => addToCart(product);
    find(".products", view).append(card);
  }
  return view;
}

function addToCart(product) {
  update({ cart: { ...state.cart, [product.id]: (state.cart[product.id] || 0) + 1 } });
}

function removeFromCart(product) {
  update({ cart: { ...state.cart, [product.id]: 0 } });
  render();
}

function cartView() {
  const view = copyOf("cart-view");
  listLines(view, state.cart, removeFromCart);
  find(".empty", view).hidden = countOf(state.cart) > 0;
  find(".next", view).disabled = countOf(state.cart) === 0;
  find(".next", view).onclick = () => goTo("#/checkout");
  return view;
}

function checkoutView() {
  if (countOf(state.cart) === 0) return cartView();
  const view = copyOf("checkout-view");
  find("#total", view).textContent = money(totalOf(state.cart));
  find("form", view).onsubmit = (event) => {
    event.preventDefault();
    placeOrder({ address: find("#address").value, card: find("#card").value, gift: find("#gift").checked });
  };
  return view;
}

function placeOrder(details) {
  const number = `KK-${Math.floor(100000 + Math.random() * 900000)}`;
  update({ order: { number, cart: state.cart, ...details }, cart: {} });
  goTo(`#/orders/${number}`);
  sendOrder(state.order);
}

function sendOrder(order) {
  const address = document.body.dataset.orders;
  const body = JSON.stringify({ ...order, total: totalOf(order.cart) / 100 });
  if (address) fetch(address, { method: "POST", headers: { "Content-Type": "application/json" }, body });
}

function receiptView() {
  const { number, cart, address, card, gift } = state.order;
  const view = copyOf("receipt-view");
  find("#order-no", view).textContent = number;
  find("#delivery", view).textContent = `Paid by ${card}. On its way to ${address}${gift ? ", gift-wrapped" : ""}.`;
  listLines(view, cart);
  return view;
}

function currentView() {
  if (!state.user) return signInView();
  if (location.hash === "#/cart") return cartView();
  if (location.hash === "#/checkout") return checkoutView();
  if (state.order && location.hash === `#/orders/${state.order.number}`) return receiptView();
  return productsView();
}

function renderFrame() {
  find("#account").hidden = !state.user;
  find("#greeting").textContent = `Welcome, ${state.user}`;
  find("#cart-count").textContent = countOf(state.cart);
  find("#cookies").hidden = state.cookies !== null;
}

function render() {
  renderFrame();
  find("#view").replaceChildren(currentView());
}

for (const button of document.querySelectorAll("#cookies button")) {
  button.onclick = () => update({ cookies: button.textContent });
}
find("#sign-out").onclick = () => {
  update({ user: null, cart: {}, order: null });
  goTo("#/");
};
addEventListener("hashchange", render);
render();
