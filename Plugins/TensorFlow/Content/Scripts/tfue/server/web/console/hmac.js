// HMAC-SHA-256 (RFC 2104, FIPS 180-4). Browsers give their own only to pages from localhost or over HTTPS.
const primes = [];
for (let number = 2; primes.length < 64; ++number) if (primes.every((prime) => number % prime)) primes.push(number);
const fractionBits = (value) => ((value % 1) * 2 ** 32) >>> 0;
const FIRST_STATE = primes.slice(0, 8).map((prime) => fractionBits(Math.sqrt(prime)));
const ROUND_CONSTANTS = primes.map((prime) => fractionBits(Math.cbrt(prime)));
const BLOCK = 64;

const rotate = (word, bits) => (word >>> bits) | (word << (32 - bits));

function compress(state, block) {
  const words = Array.from({ length: 16 }, (_, index) => block.getUint32(4 * index));
  for (let index = 16; index < 64; ++index) {
    const [far, near] = [words[index - 15], words[index - 2]];
    const mixed = (rotate(far, 7) ^ rotate(far, 18) ^ (far >>> 3)) + (rotate(near, 17) ^ rotate(near, 19) ^ (near >>> 10));
    words.push((words[index - 16] + words[index - 7] + mixed) | 0);
  }
  let [a, b, c, d, e, f, g, h] = state;
  for (const [index, word] of words.entries()) {
    const first = h + (rotate(e, 6) ^ rotate(e, 11) ^ rotate(e, 25)) + ((e & f) ^ (~e & g)) + ROUND_CONSTANTS[index] + word;
    const second = (rotate(a, 2) ^ rotate(a, 13) ^ rotate(a, 22)) + ((a & b) ^ (a & c) ^ (b & c));
    [a, b, c, d, e, f, g, h] = [(first + second) | 0, a, b, c, (d + first) | 0, e, f, g];
  }
  return [a, b, c, d, e, f, g, h].map((word, index) => (word + state[index]) | 0);
}

function sha256(bytes) {
  const padded = new Uint8Array(Math.ceil((bytes.length + 9) / BLOCK) * BLOCK);
  padded.set([...bytes, 0x80]);
  new DataView(padded.buffer).setUint32(padded.length - 4, 8 * bytes.length);
  let state = FIRST_STATE;
  for (let start = 0; start < padded.length; start += BLOCK) state = compress(state, new DataView(padded.buffer, start));
  return state.flatMap((word) => [24, 16, 8, 0].map((shift) => (word >>> shift) & 0xff));
}

export const toHex = (bytes) => Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");

/** Takes two texts, and gives hexadecimal digits. */
export function hmac(key, message) {
  const [keyBytes, messageBytes] = [key, message].map((text) => new TextEncoder().encode(text));
  const block = new Uint8Array(BLOCK);
  block.set(keyBytes.length > BLOCK ? sha256(keyBytes) : keyBytes);
  const inner = sha256([...block.map((byte) => byte ^ 0x36), ...messageBytes]);
  return toHex(sha256([...block.map((byte) => byte ^ 0x5c), ...inner]));
}
