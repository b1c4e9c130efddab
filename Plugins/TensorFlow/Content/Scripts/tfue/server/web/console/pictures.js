import { briefFields, cut, make } from "./dom.js";

const MOST_PICTURES = 24;
const PAD_SIDE = 28;

/** Shows `data` if it is an ImageStruct (grey, RGB or RGBA; 0 to 1 or 0 to 255), and says whether it was. */
export function showPicture(container, title, data) {
  const { pixels, size, ...fields } = data ?? {};
  if (!Array.isArray(pixels) || ![size?.x, size?.y].every((side) => Number.isInteger(side) && side > 0)) return false;
  const values = pixels.flat(2);
  const channels = values.length / (size.x * size.y);
  if (![1, 3, 4].includes(channels)) return false;

  const scale = values.some((value) => value > 1.5) ? 1 : 255;
  const image = new ImageData(size.x, size.y);
  for (let index = 0; index < image.data.length; ++index) {
    const [pixel, channel] = [index >> 2, index & 3];
    image.data[index] = channel === 3 && channels < 4 ? 255 : values[pixel * channels + (channel % channels)] * scale;
  }
  const canvas = make("canvas", { width: size.x, height: size.y });
  canvas.getContext("2d").putImageData(image, 0, 0);
  const lines = [title, ...briefFields(fields)].map((line) => cut(line, 100));
  const caption = make("figcaption", {}, lines.slice(0, 3).join("\n"));
  container.prepend(make("figure", { title: lines.join("\n") }, canvas, caption));
  container.children[MOST_PICTURES]?.remove();
  return true;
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
