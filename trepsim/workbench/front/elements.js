// Elements, and numbers as text. Whatever a designer wrote goes into a page as a text node, never as markup.

function h(name, properties = {}, ...children) {
  const element = document.createElement(name);
  for (const [key, value] of Object.entries(properties)) {
    if (key in element) element[key] = value;
    else element.setAttribute(key, value);
  }
  fill(element, ...children);
  return element;
}

function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(child => child || child === 0));
}

// Draw again only when the data has changed, so that focus and open menus are left alone.
function redrawing(element, draw) {
  let drawn;
  return data => {
    const text = JSON.stringify(data);
    if (text === drawn) return;
    const focusable = () => [...element.querySelectorAll("button, input, select")];
    const focused = focusable().indexOf(document.activeElement);
    fill(element, draw(data));
    drawn = text;
    if (focused >= 0) (focusable()[focused] ?? focusable().at(-1) ?? element).focus({ preventScroll: true });
  };
}

const button = (label, onclick, more = {}) => h("button", { type: "button", onclick, ...more }, label);
const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);
const sameEdits = (one, other) => !!one && Object.keys({ ...one, ...other }).every(key => same(one[key], other[key]));
const capital = text => text.replace(/^the /, "The ");
const counted = number => number.toLocaleString("en");
const typed = text => (/^\s*-?\d{1,10}\s*$/.test(text) ? Number(text) : text.trim());

// An estimate is [value, low, high, is a share]. Gives its value and its interval, to as many places as matter.
function estimate([value, low, high, isShare], isChange = false) {
  const scale = isShare ? 100 : 1;
  const reach = (scale * (high - low)) / 2;
  const places = reach > 0 ? Math.max(1, Math.min(6, -Math.floor(Math.log10(reach / 1.5)))) : 0;
  const text = number => {
    const size = Math.abs(scale * number).toFixed(places);
    return (number < 0 && Number(size) ? "−" : isChange ? "+" : "") + size + (isShare && !isChange ? "%" : "");
  };
  return [text(value), reach > 0 ? `(${text(low)} to ${text(high)})` : ""];
}
