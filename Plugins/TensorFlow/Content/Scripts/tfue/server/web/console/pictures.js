// Pictures in both directions: pixels onto a canvas, and a file or a drawing into what a script takes.
import { make } from "./dom.js";

const PAD_SIDE = 28;

/** `values` are grey, RGB or RGBA, and run to 255 once they are multiplied by `scale`. */
export function toCanvas(values, width, height, scale = 1) {
  const channels = values.length / (width * height);
  const image = new ImageData(width, height);
  const rgba = image.data;
  const step = channels === 1 ? 0 : 1;
  for (let from = 0, to = 0; to < rgba.length; from += channels, to += 4) {
    rgba[to] = values[from] * scale;
    rgba[to + 1] = values[from + step] * scale;
    rgba[to + 2] = values[from + 2 * step] * scale;
    rgba[to + 3] = channels === 4 ? values[from + 3] * scale : 255;
  }
  const canvas = make("canvas", { width, height });
  canvas.getContext("2d").putImageData(image, 0, 0);
  return canvas;
}

/** A canvas if the value is an ImageStruct (grey, RGB or RGBA; 0 to 1 or 0 to 255), and otherwise null. */
export function imageStructToCanvas({ pixels, size }) {
  if (!Array.isArray(pixels) || ![size?.x, size?.y].every((side) => Number.isInteger(side) && side > 0)) return null;
  const values = pixels.flat(2);
  if (![1, 3, 4].includes(values.length / (size.x * size.y))) return null;
  return toCanvas(values, size.x, size.y, values.some((value) => value > 1.5) ? 1 : 255);
}

/** Resolves to ImageData, made smaller if a side is longer than `longestSide`. */
export async function readPicture(file, longestSide = Infinity) {
  const bitmap = await createImageBitmap(file).catch(() => {
    throw new Error(`${file.name} is not a picture that this browser can read. Try a PNG or a JPEG.`);
  });
  const scale = Math.min(1, longestSide / Math.max(bitmap.width, bitmap.height));
  const [width, height] = [bitmap.width, bitmap.height].map((side) => Math.max(1, Math.round(side * scale)));
  const pen = make("canvas", { width, height }).getContext("2d", { willReadFrequently: true });
  pen.imageSmoothingQuality = "high";
  pen.drawImage(bitmap, 0, 0, width, height);
  return pen.getImageData(0, 0, width, height);
}

/** Height x width x 3 or 4, as uint8 or as float32 from 0 to 1. */
export function toTensor({ data, width, height }, channels, dtype) {
  const levels = channels === 4 ? data : data.filter((_, index) => index % 4 < 3);
  const values = dtype === "uint8" ? levels : new Float32Array(levels).map((level) => level / 255);
  return { dtype, shape: [height, width, channels], data: values };
}

/** Grey, as Send Json Input Texture makes it. */
export function toImageStruct({ data, width, height }) {
  const grey = (_, pixel) => (data[4 * pixel] + data[4 * pixel + 1] + data[4 * pixel + 2]) / 3 / 255;
  return { pixels: Array.from({ length: width * height }, grey), size: { x: width, y: height } };
}

/** Lets the user draw, and gives `onStroke` the drawing as MNIST has them: an ImageStruct, white on black. */
export function makePad(canvas, onStroke) {
  const pen = canvas.getContext("2d", { willReadFrequently: true });
  Object.assign(pen, { strokeStyle: "#fff", lineWidth: canvas.width / 13, lineCap: "round" });
  const placeOf = ({ offsetX, offsetY }) => [offsetX, offsetY].map((at) => (at * canvas.width) / canvas.clientWidth);
  let last = null;

  canvas.onpointerdown = (event) => {
    canvas.setPointerCapture(event.pointerId);
    last = placeOf(event);
    canvas.onpointermove(event);
  };
  canvas.onpointermove = (event) => {
    if (!last) return;
    pen.beginPath();
    pen.moveTo(...last);
    pen.lineTo(...(last = placeOf(event)));
    pen.stroke();
  };
  canvas.onlostpointercapture = () => {
    last = null;
    onStroke(shrink(pen.getImageData(0, 0, canvas.width, canvas.height)));
  };
  return { erase: () => pen.clearRect(0, 0, canvas.width, canvas.height) };
}

function shrink({ data, width }) {
  const cell = width / PAD_SIDE;
  const ink = new Array(PAD_SIDE * PAD_SIDE).fill(0);
  for (let pixel = 0; pixel < width * width; ++pixel) {
    const [row, column] = [pixel / width, pixel % width].map((at) => Math.floor(at / cell));
    ink[row * PAD_SIDE + column] += data[4 * pixel + 3];
  }
  return { pixels: ink.map((sum) => sum / (255 * cell * cell)), size: { x: PAD_SIDE, y: PAD_SIDE } };
}
