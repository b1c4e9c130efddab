import { byId, make } from "./dom.js";
import { imageStructToCanvas, toCanvas } from "./pictures.js";
import { Clip, play, releaseSounds } from "./sounds.js";
import { brief, counted, cut } from "./text.js";

const MOST_FIGURES = 24;
const SHOWN_NUMBERS = 12;
const ARRAY_TYPES = {
  bool: Uint8Array, uint8: Uint8Array, uint16: Uint16Array, uint32: Uint32Array, uint64: BigUint64Array,
  int8: Int8Array, int16: Int16Array, int32: Int32Array, int64: BigInt64Array,
  float16: globalThis.Float16Array, float32: Float32Array, float64: Float64Array,
};

/** Shows the pictures, sounds, tensors and bytes inside values: the latest, with a count of those before. */
export class Gallery {
  #element;
  #leftOut = make("small", { className: "left-out" });
  #leftOutCount = 0;
  #clip = null;

  constructor(element) {
    this.#element = element;
  }

  clear() {
    releaseSounds(this.#element);
    this.#element.replaceChildren();
    this.#leftOutCount = 0;
  }

  /** Returns whether the value held any. With `isPiece`, a sound goes on from the last one. */
  add(value, title = "", isPiece = false) {
    if (value === null || typeof value !== "object") return false;
    const figure = this.#figureOf(value, title, isPiece);
    if (figure) {
      if (!figure.parentNode) this.#append(figure);
      return true;
    }
    let hasAny = false;
    for (const [key, member] of Array.isArray(value) ? value.entries() : Object.entries(value)) {
      if (typeof member === "object") hasAny = this.add(member, title ? `${title}.${key}` : `${key}`, isPiece) || hasAny;
    }
    return hasAny;
  }

  #figureOf(value, title, isPiece) {
    const bytes = bytesOf(value);
    if (!bytes) {
      const { pixels, size, ...fields } = Array.isArray(value) ? {} : value;
      const canvas = imageStructToCanvas({ pixels, size });
      return canvas && pictureFigure(canvas, [title, ...Object.entries(fields).map(([name, each]) => `${name} ${brief(each)}`)]);
    }
    if ("$picture" in value) {
      return pictureFigure(toCanvas(new Uint8Array(bytes), value.width, value.height), [title, `${value.width} × ${value.height}`]);
    }
    if (!("$sound" in value)) return numbersFigure(bytes, value, title);
    const sound = { ...value, samples: new Float32Array(bytes) };
    if (!(isPiece && this.#clip?.fits(title, sound))) this.#clip = new Clip(title, sound);
    this.#clip.append(sound);
    play(sound, this);
    return this.#clip.figure;
  }

  #append(figure) {
    this.#element.prepend(figure);
    const oldest = this.#element.querySelectorAll("figure")[MOST_FIGURES];
    if (!oldest) return;
    releaseSounds(oldest);
    oldest.remove();
    this.#leftOut.textContent = `${counted(++this.#leftOutCount, "earlier one")} not kept`;
    this.#element.append(this.#leftOut);
  }
}

/** Past a message's tenth binary value, the bytes come as text. */
function bytesOf(value) {
  if (value.data instanceof ArrayBuffer) return value.data;
  if (typeof value.base64 !== "string" || !/^\$(picture|sound|tensor|bytes)$/.test(Object.keys(value)[0])) return null;
  return Uint8Array.from(atob(value.base64), (character) => character.charCodeAt(0)).buffer;
}

function pictureFigure(canvas, lines) {
  canvas.classList.toggle("small", canvas.height < 100);
  const enlarge = () => {
    const copy = canvas.cloneNode();
    copy.getContext("2d").drawImage(canvas, 0, 0);
    byId("enlarged").replaceChildren(copy, make("figcaption", {}, lines.map((line) => cut(line, 300)).join("\n").trim()));
    byId("picture-dialog").showModal();
  };
  const caption = make("figcaption", {}, lines.filter(Boolean).slice(0, 3).map((line) => cut(line, 100)).join("\n"));
  return make("figure", {}, make("button", { title: "Enlarge", onclick: enlarge }, canvas), caption);
}

function numbersFigure(bytes, { dtype, shape }, title) {
  const ArrayType = ARRAY_TYPES[dtype ?? "uint8"];
  const numbers = ArrayType ? new ArrayType(bytes) : [];
  const show = (number) => String(dtype === "float32" ? Number(number.toPrecision(7)) : number);
  const shown = Array.from(numbers.slice(0, SHOWN_NUMBERS), show).concat(numbers.length > SHOWN_NUMBERS ? ["…"] : []);
  const kind = dtype ? `${dtype} [${shape.join(", ")}]` : counted(bytes.byteLength, "byte");
  const caption = make("figcaption", {}, [title, kind].filter(Boolean).join(" · "));
  return make("figure", { className: "numbers" }, make("code", {}, shown.join(", ")), caption);
}

byId("picture-dialog").onclick = () => byId("picture-dialog").close();
