// Makes a form for each function, from the description in ../../../runtime/signatures.py.
import { make, onSubmit } from "./dom.js";
import { Json, jsonFault, stringify } from "./json.js";
import { readPicture, toTensor } from "./pictures.js";

const NULL = new Json("null");
const HINTS = { integer: "whole number", choice: "", boolean: "", record: "", any: "JSON or text", tensor: "array, or a picture", bytes: "file" };

/** `send(name, input, shown)` makes the call. */
export function functionForm({ name, summary, takesText, parameters }, send) {
  const fields = parameters.map((parameter) => makeField(parameter, takesText));
  const fault = make("p", { className: "fault", role: "alert" });
  const form = make("form", {}, ...fields.map(({ element }) => element), fault, make("button", { className: "primary" }, "Call"));
  form.oninput = () => fault.replaceChildren();
  onSubmit(form, async () => {
    fault.replaceChildren();
    try {
      const values = await readFields(fields);
      send(name, takesText ? { inputData: Object.values(values)[0] } : toInput(values), describe(values));
    } catch (error) {
      fault.textContent = error.message;
    }
  });
  const heading = make("summary", { title: summary }, make("code", {}, name), make("small", {}, summary));
  const details = make("details", { name: "function" }, heading, form);
  details.ontoggle = () => details.open && details.scrollIntoView({ block: "nearest" });
  details.dataset.function = name;
  return details;
}

const isTensor = (value) => ArrayBuffer.isView(value.data);

function toInput(values) {
  const pick = (isWanted) => Object.fromEntries(Object.entries(values).filter(([, value]) => isWanted(value)));
  return { inputData: pick((value) => !isTensor(value)), tensors: pick(isTensor) };
}

function describe(values) {
  const shown = (value) => (isTensor(value) ? `${value.dtype} [${value.shape.join(", ")}]` : stringify(value));
  return Object.entries(values).map(([name, value]) => `${name}=${shown(value)}`).join(", ");
}

/** A field that gives `undefined` is left out, so that its default holds. */
async function readFields(fields) {
  const entries = await Promise.all(fields.map(async ({ name, read }) => [name, await read()]));
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

function makeField(parameter, takesText) {
  const { name, type, annotation, required, nullable, default: usual } = parameter;
  const caption = [make("code", {}, name), make("small", {}, annotation ?? HINTS[type] ?? type)];
  if (type === "record") return { name, ...recordField(parameter, caption) };
  const { controls, read } = (CONTROLS[type] ?? typedControl)(parameter, takesText);
  controls[0].name = name;
  const readOrExplain = async () => {
    const value = await read();
    if (value === undefined && required && !nullable) throw new Error(`${name} needs a value.`);
    if (value === undefined) return nullable ? NULL : undefined;
    // A default need not fit its annotation, as in `limit: int = None`.
    return !required && type !== "any" && value instanceof Json && value.text === usual ? undefined : value;
  };
  return { name, element: make("label", { className: "field" }, make("span", {}, ...caption), ...controls), read: readOrExplain };
}

/** One that may be left out has a box to tick. */
function recordField({ fields: parameters, required, nullable }, caption) {
  const fields = parameters.map((parameter) => makeField(parameter));
  const isGiven = make("input", { type: "checkbox", checked: required && !nullable, hidden: required && !nullable });
  const legend = make("legend", {}, make("label", {}, isGiven, ...caption));
  const element = make("fieldset", { disabled: !isGiven.checked }, legend, ...fields.map((field) => field.element));
  isGiven.onchange = () => (element.disabled = !isGiven.checked);
  const read = async () => {
    if (isGiven.checked) return new Json(stringify(await readFields(fields)));
    return required ? NULL : undefined;
  };
  return { element, read };
}

/** A number or JSON, sent as it was typed. */
function typedControl({ name, type, default: usual = "" }) {
  const input = make("input", { value: usual, autocomplete: "off", spellcheck: false });
  const read = () => {
    const text = input.value.trim();
    if (!text) return undefined;
    const fault = jsonFault(text);
    if (!fault) return new Json(text);
    if (type === "any") return input.value;
    if (type !== "number" && type !== "integer") throw new Error(`${name}: ${fault}`);
    if (!Number.isFinite(Number(text))) throw new Error(`${name} must be a number.`);
    return Number(text); // Such as .5 or +2, which JSON lacks.
  };
  return { controls: [input], read };
}

function textControl({ required, nullable, default: usual = "null" }, takesText) {
  const input = make("textarea", { value: JSON.parse(usual) ?? "", rows: 1, spellcheck: false });
  input.onkeydown = (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    event.stopPropagation();
    input.form.requestSubmit();
  };
  const isEmptyMissing = !takesText && (nullable || (!required && usual === "null"));
  return { controls: [input], read: () => input.value || (isEmptyMissing ? undefined : "") };
}

function choiceControl({ choices = ["false", "true"], required, nullable, default: usual }) {
  const texts = new Set(required || usual ? choices : ["", ...choices]);
  if (nullable) texts.add("null");
  if (usual) texts.add(usual);
  const option = (text) => make("option", { value: text, selected: text === usual }, text.replace(/^"|"$/g, ""));
  const select = make("select", {}, ...Array.from(texts, option));
  return { controls: [select], read: () => (select.value ? new Json(select.value) : undefined) };
}

function fileControl(accept, convert) {
  const input = make("input", { type: "file", accept });
  return { controls: [input], read: () => input.files[0] && convert(input.files[0]) };
}

const pictureControl = () => fileControl("image/*", async (file) => toTensor(await readPicture(file), 3, "uint8"));

function bytesControl() {
  return fileControl("", async (file) => ({ dtype: "uint8", shape: [file.size], data: new Uint8Array(await file.arrayBuffer()) }));
}

function tensorControl(parameter) {
  const [typed, picture] = [typedControl(parameter), pictureControl()];
  typed.controls[0].oninput = () => (picture.controls[0].value = "");
  return { controls: [...typed.controls, ...picture.controls], read: () => picture.read() ?? typed.read() };
}

const CONTROLS = {
  text: textControl,
  boolean: choiceControl,
  choice: choiceControl,
  picture: pictureControl,
  bytes: bytesControl,
  tensor: tensorControl,
};
