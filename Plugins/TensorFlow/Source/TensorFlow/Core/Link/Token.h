#pragma once

#include <string>
#include <string_view>

#include "Core/Values/Result.h"

namespace tfue {

/// The secret that opens a connection: `given` if not empty, else TFUE_TOKEN, else the contents of a file in
/// `userFolder()` that only this user can read, which is made on first use. tfue/protocol/token.py does the same.
Result<std::string> findToken(const std::string& given);

/// Compares in a time that does not depend on where they differ.
bool tokensMatch(std::string_view expected, std::string_view offered);

}  // namespace tfue
