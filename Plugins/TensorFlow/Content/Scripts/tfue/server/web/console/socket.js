import { parse, stringify } from "./json.js";
import { logIn } from "./login.js";

const LOST = parse('{"error":"The connection to the server was lost."}');

// How a packet begins. One digit is Engine.IO's type. Its 4 is a message, whose second digit is Socket.IO's type.
const OPEN = "0";
const PING = "2";
const PONG = "3";
const CONNECT = "40";
const EVENT = "42";
const ACK = "43";
const CONNECT_ERROR = "44";
const BINARY_EVENT = "45";
const BINARY_ACK = "46";

/** The part of Socket.IO's protocol (revision 5) that the console needs. Whatever it receives is a Json. */
export class Socket {
  #handlers;
  #link = null;
  #isConnected = false;
  #waiting = new Map();
  #lastId = 0;
  #incomplete = null; // A message whose attachments are still to come.

  /** `handlers` has connect(), disconnect(), needsToken(wasGiven) and event(name, payload). */
  constructor(handlers) {
    this.#handlers = handlers;
  }

  /** The user who started the server may need no token. */
  async connect(token = "") {
    const retry = () => setTimeout(() => this.connect(token), 1000);
    let ticket;
    try {
      ticket = token && (await logIn(token));
    } catch {
      this.#handlers.disconnect();
      return retry();
    }
    if (ticket === null) return this.#handlers.needsToken(true);
    const address = new URL("socket.io/", location.href);
    address.search = new URLSearchParams({ EIO: 4, transport: "websocket", ticket });
    this.#link = new WebSocket(address.href.replace(/^http/, "ws"));
    this.#link.binaryType = "arraybuffer";
    this.#link.onmessage = ({ data }) => (typeof data === "string" ? this.#receive(data) : this.#attach(data));
    this.#link.onclose = async () => {
      this.#isConnected = false;
      this.#handlers.disconnect();
      for (const resolve of this.#waiting.values()) resolve(LOST);
      this.#waiting.clear();
      // A WebSocket does not say why it was refused.
      const answer = await fetch(address).catch(() => null);
      if (answer?.status === 401 && !token) this.#handlers.needsToken(false);
      else retry();
    };
  }

  /** Resolves to the acknowledgement. A typed array in `value` travels as binary. */
  async request(event, value = null) {
    if (!this.#isConnected) return LOST;
    const attachments = [];
    const text = stringify([event, value], attachments);
    const header = attachments.length ? `${BINARY_EVENT}${attachments.length}-` : EVENT;
    this.#link.send(`${header}${++this.#lastId}${text}`);
    for (const bytes of attachments) this.#link.send(bytes);
    return new Promise((resolve) => this.#waiting.set(this.#lastId, resolve));
  }

  #receive(message) {
    const [, type, count, id, text] = message.match(/^(4?\d)(?:(\d+)-)?(\d*)(.*)$/s);
    if (type === OPEN) this.#link.send(CONNECT);
    else if (type === PING) this.#link.send(PONG);
    else if (type === CONNECT_ERROR) this.#link.close();
    else if (type === CONNECT) {
      this.#isConnected = true;
      this.#handlers.connect();
    } else if (type === EVENT || type === ACK) this.#deliver(id, parse(text));
    else if (type === BINARY_EVENT || type === BINARY_ACK) this.#incomplete = { id, text, count: Number(count), attachments: [] };
  }

  #attach(bytes) {
    const { id, text, count, attachments } = this.#incomplete;
    if (attachments.push(bytes) === count) this.#deliver(id, parse(text, attachments));
  }

  /** Of the server's messages, only acknowledgements have an id. */
  #deliver(id, message) {
    if (!id) return this.#handlers.event(message.value[0], message.get(1));
    this.#waiting.get(Number(id))(message.get(0));
    this.#waiting.delete(Number(id));
  }
}
