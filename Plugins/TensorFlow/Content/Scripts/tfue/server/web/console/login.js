import { hmac, toHex } from "./hmac.js";

/**
 * Resolves to a ticket for one connection, or to null unless both sides have the same token, which is never sent.
 * Rejects if the server cannot be reached. ../login.py is the other side.
 */
export async function logIn(token) {
  const { challenge } = await (await fetch("login")).json();
  const nonce = toHex(crypto.getRandomValues(new Uint8Array(16)));
  const sign = (role) => hmac(token, `tfue-serve ${role} ${challenge} ${nonce}`);
  const query = new URLSearchParams({ challenge, nonce, proof: sign("client") });
  const answer = await fetch(`login?${query}`, { method: "POST" });
  return answer.ok && (await answer.json()).proof === sign("server") ? sign("ticket") : null;
}
