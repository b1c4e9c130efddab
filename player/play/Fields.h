#pragma once

#include <algorithm>
#include <cstdlib>
#include <map>
#include <string>
#include <string_view>

#include "Core/Platform/System.h"
#include "Core/Values/Decimal.h"

namespace tfue::player {

/// KEY=VALUE settings. A reader leaves its target alone if the key is absent, so the core's defaults hold.
class Fields {
 public:
  /// `text` is one field, or several that each end in a NUL.
  void add(std::string_view text) {
    while (!text.empty()) {
      const std::string_view field = text.substr(0, text.find('\0'));
      const std::size_t equals = field.find('=');
      values_[std::string(field.substr(0, equals))] = field.substr(equals + 1);
      text.remove_prefix(std::min(text.size(), field.size() + 1));
    }
  }

  void read(const std::string& key, std::string& target) const {
    if (values_.contains(key)) target = values_.at(key);
  }
  void read(const std::string& key, bool& target) const {
    if (values_.contains(key)) target = values_.at(key) == "True";
  }
  void read(const std::string& key, int& target) const {
    if (values_.contains(key)) target = std::atoi(values_.at(key).c_str());
  }
  void read(const std::string& key, Seconds& target) const {
    if (values_.contains(key)) target = Seconds(readDecimal(values_.at(key)));
  }

 private:
  std::map<std::string, std::string> values_;
};

}  // namespace tfue::player
