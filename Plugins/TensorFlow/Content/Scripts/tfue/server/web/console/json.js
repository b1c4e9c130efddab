// JSON that is shown or sent is kept as text. Parsing it would round large integers, turn 1.0 into 1 and reorder keys.
const STRING_OR_MARK = /"[^"\\]*(?:\\.[^"\\]*)*"|[[\]{},:]/g;
const BINARY_VALUE = /\{"(?:\$(picture|sound|tensor|bytes)|dtype)":[^{}]*?,"(?:data":\{"_placeholder"[^{}]*\}|base64":"[^"]*")\}/g;

/** A value from the server. `text` is how it was written, and `value` has its attachments in place. */
export class Json {
  constructor(text, value) {
    this.text = text;
    this.value = value;
  }

  /** An object's member, or an array's item. */
  get(key) {
    return new Json(memberTexts(this.text).get(key) ?? "null", this.value?.[key] ?? null);
  }

  /** An object's keys and members. */
  get entries() {
    return [...memberTexts(this.text)].map(([key, text]) => [key, new Json(text, this.value[key])]);
  }

  /** The text, with a word in place of each binary value. */
  get compact() {
    return this.text.replace(BINARY_VALUE, (_, kind = "tensor") => `<${kind}>`);
  }

  /** A string without its quotes, or else the compact text. */
  get plain() {
    return typeof this.value === "string" ? this.value : this.compact;
  }

  /** A line for each member of an object, and for each item of an array that holds objects or arrays. */
  get indented() {
    const isProse = typeof this.value === "string" && this.value.trim() && jsonFault(this.value); // "12" keeps its quotes.
    return isProse ? this.value : indent(this.compact, "\n");
  }
}

function memberTexts(text) {
  const members = new Map();
  let [depth, start, key] = [0, 1, null];
  for (const { 0: mark, index } of text.matchAll(STRING_OR_MARK)) {
    if (depth === 1 && mark === ":") [key, start] = [JSON.parse(text.slice(start, index)), index + 1];
    if (depth === 1 && [",", "]", "}"].includes(mark) && index > start) {
      members.set(key ?? members.size, text.slice(start, index));
      start = index + 1;
    }
    if (mark === "[" || mark === "{") ++depth;
    if (mark === "]" || mark === "}") --depth;
  }
  return members;
}

function indent(text, newLine) {
  if (!/^[[{]/.test(text)) return text;
  const isFlatArray = text[0] === "[" && !/[[{]/.test(text.slice(1));
  if (text.length <= 32 || isFlatArray) {
    return text.replace(STRING_OR_MARK, (mark) => (mark === "," || mark === ":" ? `${mark} ` : mark));
  }
  const lines = [...memberTexts(text)].map(([key, member]) => {
    const label = text[0] === "{" ? `${JSON.stringify(key)}: ` : "";
    return `${newLine}  ${label}${indent(member, `${newLine}  `)}`;
  });
  return `${text[0]}${lines.join(",")}${newLine}${text.at(-1)}`;
}

/** Why `text` is not JSON, or "" if it is. */
export function jsonFault(text) {
  try {
    JSON.parse(text);
    return "";
  } catch (error) {
    return `This is not JSON: ${error.message}`;
  }
}

/** As JSON.stringify, but a Json is written as its text, and a typed array is moved to `attachments`. */
export function stringify(value, attachments = []) {
  if (value instanceof Json) return value.text;
  if (ArrayBuffer.isView(value)) return `{"_placeholder":true,"num":${attachments.push(value) - 1}}`;
  if (value === null || typeof value !== "object") return JSON.stringify(value);
  if (Array.isArray(value)) return `[${value.map((item) => stringify(item, attachments))}]`;
  return `{${Object.entries(value).map(([key, item]) => `${JSON.stringify(key)}:${stringify(item, attachments)}`)}}`;
}

export function parse(text, attachments = []) {
  const attach = (_, value) => (value?._placeholder === true ? (attachments[value.num] ?? value) : value);
  return new Json(text, JSON.parse(text, attachments.length ? attach : undefined));
}
