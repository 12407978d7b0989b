// Making and updating elements. Whatever a designer wrote goes into a page as a text node, never as markup.

function h(name, properties = {}, ...children) {
  const element = document.createElement(name);
  for (const [key, value] of Object.entries(properties)) {
    if (key in element) element[key] = value;
    else element.setAttribute(key, value);
  }
  fill(element, children);
  return element;
}

// Children may be nested in lists, and any that are false or empty are left out.
function fill(element, children) {
  const shown = [children].flat(Infinity).filter(child => child || child === 0);
  element.replaceChildren(...shown);
}

// Give an element these children, without moving any that stay: a slider that is moved is let go of.
function arrange(parent, children) {
  for (const old of [...parent.children]) {
    if (!children.includes(old)) old.remove();
  }
  children.forEach((child, place) => {
    const occupant = parent.children[place] ?? null;
    if (occupant !== child) parent.insertBefore(child, occupant);
  });
}

// Gives a function that draws some data in an element only if the data has changed, so that open menus stay open.
function redrawing(element, draw) {
  const focusable = () => [...element.querySelectorAll("button:enabled, input, select")];
  let drawn;
  return data => {
    const text = JSON.stringify(data);
    if (text === drawn) return;
    drawn = text;
    const focused = focusable().indexOf(document.activeElement);
    fill(element, draw(data));
    if (focused < 0) return;
    const successor = focusable()[focused] ?? focusable().at(-1) ?? element;
    successor.focus({ preventScroll: true });
  };
}

// Gives a function that makes a thing the first time that it is asked for by some identity, and then keeps it.
function keeping() {
  const kept = new Map();
  return (identity, make) => {
    const key = JSON.stringify(identity);
    if (!kept.has(key)) kept.set(key, make());
    return kept.get(key);
  };
}

// A double click is one press. By its second half, another button may have moved under the pointer.
function button(label, press, properties = {}) {
  const onclick = event => {
    if (event.detail !== 2) press();
  };
  return h("button", { type: "button", onclick, ...properties }, label);
}

const toolbar = (...children) => h("p", { className: "tool" }, children);
const aside = (...children) => h("p", { className: "dim" }, children);
