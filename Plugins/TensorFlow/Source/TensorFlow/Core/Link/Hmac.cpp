#include "Core/Link/Hmac.h"

#include <array>
#include <bit>
#include <cstdint>

namespace tfue {
namespace {

constexpr std::size_t kHashBlockSize = 64;
using HashState = std::array<std::uint32_t, 8>;

// The first 32 bits of the fractions of the first primes' cube roots, and of their square roots.
constexpr std::uint32_t kRoundConstants[64] = {
    0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
    0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
    0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
    0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
    0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
    0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
    0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
    0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2};
constexpr HashState kFirstHashState = {0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a,
                                       0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19};

void hashBlock(HashState& state, std::string_view block) {
  std::uint32_t schedule[64] = {};
  for (std::size_t index = 0; index < kHashBlockSize; ++index) {
    schedule[index / 4] = (schedule[index / 4] << 8) | static_cast<unsigned char>(block[index]);
  }
  for (std::size_t round = 16; round < 64; ++round) {
    const std::uint32_t early = schedule[round - 15];
    const std::uint32_t late = schedule[round - 2];
    schedule[round] = schedule[round - 16] + (std::rotr(early, 7) ^ std::rotr(early, 18) ^ (early >> 3)) +
                      schedule[round - 7] + (std::rotr(late, 17) ^ std::rotr(late, 19) ^ (late >> 10));
  }
  HashState working = state;
  for (std::size_t round = 0; round < 64; ++round) {
    const auto [a, b, c, d, e, f, g, h] = working;
    const std::uint32_t first = h + (std::rotr(e, 6) ^ std::rotr(e, 11) ^ std::rotr(e, 25)) + ((e & f) ^ (~e & g)) +
                                kRoundConstants[round] + schedule[round];
    const std::uint32_t second =
        (std::rotr(a, 2) ^ std::rotr(a, 13) ^ std::rotr(a, 22)) + ((a & b) ^ (a & c) ^ (b & c));
    working = {first + second, a, b, c, d + first, e, f, g};
  }
  for (std::size_t index = 0; index < state.size(); ++index) state[index] += working[index];
}

void appendBigEndian(std::string& bytes, std::uint64_t number, int bits) {
  for (int shift = bits - 8; shift >= 0; shift -= 8) bytes += static_cast<char>((number >> shift) & 0xFF);
}

std::string sha256(std::string message) {
  const std::uint64_t length = std::uint64_t{8} * message.size();
  message += '\x80';
  while ((message.size() + sizeof length) % kHashBlockSize != 0) message += '\0';
  appendBigEndian(message, length, 64);
  HashState state = kFirstHashState;
  for (std::size_t start = 0; start < message.size(); start += kHashBlockSize) {
    hashBlock(state, std::string_view(message).substr(start, kHashBlockSize));
  }
  std::string digest;
  for (const std::uint32_t word : state) appendBigEndian(digest, word, 32);
  return digest;
}

std::string paddedKey(std::string_view key, char pad) {
  std::string block = key.size() > kHashBlockSize ? sha256(std::string(key)) : std::string(key);
  block.resize(kHashBlockSize);
  for (char& byte : block) byte = static_cast<char>(byte ^ pad);
  return block;
}

}  // namespace

std::string hmacSha256(std::string_view key, std::string_view message) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  constexpr char kInnerPad = 0x36;
  constexpr char kOuterPad = 0x5C;
  const std::string innerHash = sha256(paddedKey(key, kInnerPad).append(message));
  std::string hexadecimal;
  for (const char byte : sha256(paddedKey(key, kOuterPad) + innerHash)) {
    hexadecimal += kDigits[static_cast<unsigned char>(byte) / 16U];
    hexadecimal += kDigits[static_cast<unsigned char>(byte) % 16U];
  }
  return hexadecimal;
}

}  // namespace tfue
