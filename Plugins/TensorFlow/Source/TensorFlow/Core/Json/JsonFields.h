#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "Core/Json/Json.h"

// Fields by name and by path. A path is keys and indices joined by dots, such as `scores.3`; the empty path is the
// whole value.

namespace tfue {

/// The key for a struct's member: no Blueprint suffix, a small first letter, and `Id` for `ID`.
std::string keyOfMember(std::string_view name);

/// The field of exactly this name, else one that differs only in case or by a Blueprint suffix, else null.
const Json* findField(const Json& object, std::string_view name);

/// Fails, naming the step that is missing.
Result<const Json*> findPath(const Json& root, std::string_view path);

/// Makes the objects on the way. Keys match exactly. An index may be one past the end of an array, to append.
Status setPath(Json& root, std::string_view path, Json value);

/// Nothing unless the text is padded base64.
std::optional<std::vector<std::uint8_t>> decodeBase64(std::string_view text);

}  // namespace tfue
