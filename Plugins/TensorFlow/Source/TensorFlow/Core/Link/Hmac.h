#pragma once

#include <string>
#include <string_view>

namespace tfue {

/// HMAC with SHA-256 (RFC 2104, FIPS 180-4), in hexadecimal. Neither C++ nor every engine offers one.
std::string hmacSha256(std::string_view key, std::string_view message);

}  // namespace tfue
