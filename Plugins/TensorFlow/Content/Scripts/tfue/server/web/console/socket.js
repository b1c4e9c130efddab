import { logIn } from "./login.js";

/** The part of Socket.IO's protocol (revision 5) that the console needs: text events and acknowledgements. */
export class Socket {
  #handlers;
  #link = null;
  #waiting = new Map();
  #lastId = 0;

  /** `handlers` has a function for each event, and for connect, disconnect and needsToken. */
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
      return retry();
    }
    if (ticket === null) return this.#handlers.needsToken(true);
    const address = new URL("socket.io/", location.href);
    address.search = new URLSearchParams({ EIO: 4, transport: "websocket", ticket });
    this.#link = new WebSocket(address.href.replace(/^http/, "ws"));
    this.#link.onmessage = ({ data }) => this.#receive(data);
    this.#link.onclose = async () => {
      for (const resolve of this.#waiting.values()) resolve({ error: "The connection to the server was lost." });
      this.#waiting.clear();
      this.#handlers.disconnect();
      // A WebSocket does not say why it was refused.
      const answer = await fetch(address).catch(() => null);
      if (answer?.status === 401 && !token) this.#handlers.needsToken(false);
      else retry();
    };
  }

  /** Resolves to the acknowledgement. */
  request(event, value = null) {
    return new Promise((resolve) => {
      this.#waiting.set(++this.#lastId, resolve);
      this.#link.send(`42${this.#lastId}${JSON.stringify([event, value])}`);
    });
  }

  #receive(message) {
    const [, type, id, json] = message.match(/^(4?\d)(\d*)(.*)$/s);
    if (type === "0") this.#link.send("40");
    else if (type === "2") this.#link.send("3");
    else if (type === "40") this.#handlers.connect();
    else if (type === "44") this.#link.close();
    else if (type === "42") {
      const [event, value] = JSON.parse(json);
      this.#handlers[event]?.(value);
    } else if (type === "43") {
      this.#waiting.get(Number(id))(JSON.parse(json)[0]);
      this.#waiting.delete(Number(id));
    }
  }
}
