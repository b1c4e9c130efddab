#include <string>
#include <vector>

#include "world/WorldMode.h"

int main(int count, char** values) {
  const std::vector<std::string> arguments(values + 1, values + count);
  if (arguments.empty() || arguments[0] != "world") return 2;
  return tfue::player::runWorld(std::span(arguments).subspan(1));
}
