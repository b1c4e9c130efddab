// Turns numbers and a script's text into what the page shows.
import { make, quietButton } from "./dom.js";

const ESCAPE_CODE = /(\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b]*(?:\x07|\x1b\\))/;
const COLOURS = ["dim", "bad", "good", "warning", "info", "violet", "info", "text"]; // A terminal's eight, in our palette.

export const withCommas = (number) => number.toLocaleString("en");
export const counted = (count, noun) => `${withCommas(count)} ${noun}${count === 1 ? "" : "s"}`;
export const duration = (milliseconds) =>
  milliseconds < 1000 ? `${milliseconds.toFixed(1)} ms` : `${(milliseconds / 1000).toFixed(1)} s`;

export function brief(value) {
  if (typeof value !== "number") return typeof value === "string" ? value : JSON.stringify(value);
  if (Number.isInteger(value) && Math.abs(value) < 1e9) return String(value);
  const size = Math.abs(value);
  return size < 1e-3 || size >= 1e6 ? value.toExponential(2) : String(Number(value.toPrecision(4)));
}

export const cut = (text, length) => (text.length <= length ? text : `${text.slice(0, length)}…`);

/** The first `length` characters, in a terminal's colours, and a button for the rest. */
export function expandable(text, length = 1000) {
  const element = make("span", {}, ...coloured(text, length));
  const total = text.split(ESCAPE_CODE).reduce((sum, part, index) => (index % 2 ? sum : sum + part.length), 0);
  if (total > length) {
    const showAll = () => element.replaceChildren(...coloured(text, Infinity));
    element.append("… ", quietButton(`Show all ${counted(total, "character")}`, showAll));
  }
  return element;
}

function coloured(text, length) {
  const nodes = [];
  let style = {};
  for (const [index, part] of text.split(ESCAPE_CODE).entries()) {
    if (index % 2) style = styleAfter(part, style);
    else if (part && length > 0) {
      const span = make("span", {}, part.slice(0, length));
      Object.assign(span.style, style);
      nodes.push(span);
      length -= part.length;
    }
  }
  return nodes;
}

/** Knows bold and the sixteen colours. Every other code is only left out. */
function styleAfter(code, style) {
  const numbers = code.match(/^\x1b\[([\d;]*)m$/)?.[1].split(";").map(Number) ?? [];
  while (numbers.length) {
    const number = numbers.shift();
    const isColour = (number >= 30 && number <= 37) || (number >= 90 && number <= 97);
    if (number === 0) style = {};
    else if (number === 1 || number === 22) style = { ...style, fontWeight: number === 1 ? "bold" : "" };
    else if (isColour || number === 39) style = { ...style, color: isColour ? `var(--${COLOURS[number % 10]})` : "" };
    else if (number === 38 || number === 48) numbers.splice(0, numbers[0] === 5 ? 2 : 4);
  }
  return style;
}
