const byId = (id) => document.getElementById(id);

// printable spells out what would hide, reorder or break a name, as the terminal output does.
const printable = (text) =>
  String(text).replace(/[\p{Cc}\p{Cf}\u2028\u2029]/gu, (c) =>
    ({ "\n": "\\n", "\r": "\\r", "\t": "\\t" })[c] ?? "\\u" + c.codePointAt(0).toString(16).padStart(4, "0"));

// fill is the only way in which data reaches the page: as attribute values and text nodes.
function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, printable(value));
  for (const child of children.flat()) {
    if (child) node.append(child instanceof Node ? child : printable(child));
  }
  return node;
}

const el = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

function show(node, ...children) {
  node.replaceChildren();
  fill(node, {}, children);
}

const count = new Intl.NumberFormat("en-US").format;
const signed = (n) => (n > 0 ? "+" : "") + count(n);
const plural = (n, noun) => `${count(n)} ${n === 1 ? noun : noun.replace(/ry$/, "rie") + "s"}`;
const orUnknown = (value, format) => (value === undefined ? "unknown" : format(value));
const day = (time) => new Date(time).toISOString().slice(0, 10);
const minute = (time) => new Date(time).toISOString().slice(0, 16).replace("T", " ") + " UTC";
const sum = (items, value) => items.reduce((total, item) => total + (value(item) ?? 0), 0);

function bytes(n) {
  const units = ["B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"];
  const power = n < 1024 ? 0 : Math.floor(Math.log2(n) / 10);
  const scaled = n / 1024 ** power;
  return `${scaled >= 100 ? Math.round(scaled) : Number(scaled.toPrecision(3))} ${units[power]}`;
}

const badge = (kind, text = kind) => el("span", { class: `badge ${kind}` }, text);
const figure = (label, value, note) => el("div", {}, el("dt", {}, label), el("dd", {}, value, note && el("small", {}, note)));
