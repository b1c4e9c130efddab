#include <algorithm>
#include <charconv>

#include "Core/Json/Json.h"

namespace tfue {
namespace {

constexpr std::uint32_t kFirstHighSurrogate = 0xD800;
constexpr std::uint32_t kFirstLowSurrogate = 0xDC00;
constexpr std::uint32_t kLastLowSurrogate = 0xDFFF;
constexpr std::uint32_t kReplacementCharacter = 0xFFFD;

bool isHighSurrogate(std::uint32_t code) {
  return code >= kFirstHighSurrogate && code < kFirstLowSurrogate;
}

bool isLowSurrogate(std::uint32_t code) {
  return code >= kFirstLowSurrogate && code <= kLastLowSurrogate;
}

bool startsUtf8Character(char byte) {
  return (byte & 0xC0) != 0x80;
}

/// In UTF-8: a first byte that tells the length, and six bits in each byte that follows.
void appendCodePoint(std::string& out, std::uint32_t code) {
  constexpr std::uint32_t kFirstByteMarks[] = {0, 0xC0, 0xE0, 0xF0};
  int following = 0;
  for (const std::uint32_t needsAnotherByte : {0x80U, 0x800U, 0x10000U}) {
    if (code >= needsAnotherByte) ++following;
  }
  out += static_cast<char>(kFirstByteMarks[following] | (code >> (6 * following)));
  for (int index = following - 1; index >= 0; --index) out += static_cast<char>(0x80 | ((code >> (6 * index)) & 0x3F));
}

/// Each step returns false after it has said in `wanted_` what should have come next.
class JsonParser {
 public:
  explicit JsonParser(std::string_view text) : text_(text), rest_(text) {}

  Result<Json> document() {
    skip("\xEF\xBB\xBF");
    Json root;
    if (value(root, 0) && (rest_.empty() || expected("the end"))) return root;
    const std::string_view before = text_.substr(0, text_.size() - rest_.size());
    const auto characters = std::count_if(before.begin(), before.end(), startsUtf8Character);
    return Failure{"The text is not JSON: expected " + wanted_ + " at character " + std::to_string(characters + 1) +
                   "."};
  }

 private:
  bool expected(std::string what) {
    wanted_ = std::move(what);
    return false;
  }

  bool skip(std::string_view token) {
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  /// Whether there was any.
  bool skipAll(std::string_view characters) {
    const std::size_t count = std::min(rest_.find_first_not_of(characters), rest_.size());
    rest_.remove_prefix(count);
    return count > 0;
  }

  void skipSpace() { skipAll(" \t\r\n"); }
  bool digits() { return skipAll("0123456789"); }

  bool value(Json& out, std::size_t depth) {
    skipSpace();
    const bool isRead = bareValue(out, depth);
    if (isRead) skipSpace();
    return isRead;
  }

  bool bareValue(Json& out, std::size_t depth) {
    if (skip("{")) return container(out, Json::Kind::Object, "}", depth + 1);
    if (skip("[")) return container(out, Json::Kind::Array, "]", depth + 1);
    if (rest_.starts_with('"')) {
      out.kind = Json::Kind::String;
      return string(out.text);
    }
    if (const bool isTrue = skip("true"); isTrue || skip("false")) {
      out = Json::boolean(isTrue);
      return true;
    }
    // Scripts that encode their own results with Python's json module write the last three.
    return skip("null") || skip("NaN") || skip("Infinity") || skip("-Infinity") || number(out);
  }

  bool container(Json& out, Json::Kind kind, std::string_view closing, std::size_t depth) {
    if (depth > kMaxJsonDepth) return expected("at most " + std::to_string(kMaxJsonDepth) + " levels of nesting");
    out.kind = kind;
    skipSpace();
    if (skip(closing)) return true;
    do {
      if (kind == Json::Kind::Object && !key(out.keys.emplace_back())) return false;
      if (!value(out.items.emplace_back(), depth)) return false;
    } while (skip(","));
    return skip(closing) || expected("a comma or " + std::string(closing));
  }

  bool key(std::string& out) {
    skipSpace();
    if (!string(out)) return false;
    skipSpace();
    return skip(":") || expected("a colon");
  }

  bool number(Json& out) {
    const char* start = rest_.data();
    skip("-");
    if (!skip("0") && !digits()) return expected("a value");
    if (skip(".") && !digits()) return expected("a digit");
    if (skip("e") || skip("E")) {
      if (!skip("+")) skip("-");
      if (!digits()) return expected("a digit");
    }
    out = {Json::Kind::Number, {start, rest_.data()}};
    return true;
  }

  bool string(std::string& out) {
    if (!skip("\"")) return expected("a name in double quotes");
    while (!skip("\"")) {
      if (rest_.empty() || static_cast<unsigned char>(rest_[0]) < ' ') return expected("a closing quote");
      if (skip("\\")) {
        if (!escape(out)) return expected("an escape such as \\\\, \\n or \\u00e9");
      } else {
        out += rest_[0];
        rest_.remove_prefix(1);
      }
    }
    return true;
  }

  bool escape(std::string& out) {
    constexpr std::string_view kLetters = "\"\\/bfnrt", kMeanings = "\"\\/\b\f\n\r\t";
    for (std::size_t index = 0; index < kLetters.size(); ++index) {
      if (!skip(kLetters.substr(index, 1))) continue;
      out += kMeanings[index];
      return true;
    }
    std::uint32_t code = 0;
    if (!codeUnit("u", code)) return false;
    const std::string_view afterFirst = rest_;
    std::uint32_t low = 0;
    if (isHighSurrogate(code) && codeUnit("\\u", low) && isLowSurrogate(low)) {
      code = 0x10000 + ((code - kFirstHighSurrogate) << 10) + (low - kFirstLowSurrogate);
    } else if (isHighSurrogate(code) || isLowSurrogate(code)) {
      code = kReplacementCharacter;  // Half of a surrogate pair has no UTF-8.
      rest_ = afterFirst;
    }
    appendCodePoint(out, code);
    return true;
  }

  bool codeUnit(std::string_view prefix, std::uint32_t& code) {
    if (!skip(prefix) || rest_.size() < 4) return false;
    const char* end = rest_.data() + 4;
    if (std::from_chars(rest_.data(), end, code, 16).ptr != end) return false;
    rest_.remove_prefix(4);
    return true;
  }

  std::string_view text_;
  std::string_view rest_;
  std::string wanted_;
};

}  // namespace

Result<Json> parseJson(std::string_view text) {
  return JsonParser(text).document();
}

}  // namespace tfue
