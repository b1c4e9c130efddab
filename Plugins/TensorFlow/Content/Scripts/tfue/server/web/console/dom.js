export const byId = (id) => document.getElementById(id);

/** Strings among `children` become text, never markup. */
export function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

export function brief(value) {
  if (typeof value !== "number") return typeof value === "string" ? value : JSON.stringify(value);
  if (Number.isInteger(value) && Math.abs(value) < 1e9) return String(value);
  const size = Math.abs(value);
  return size < 1e-3 || size >= 1e6 ? value.toExponential(2) : String(Number(value.toPrecision(4)));
}

export const briefFields = (fields) => Object.entries(fields).map(([name, value]) => `${name} ${brief(value)}`);

export function cut(text, length) {
  return text.length <= length ? text : `${text.slice(0, length)}… (${text.length} characters)`;
}
