#include "Core/Rl/Surroundings.h"

#include <algorithm>
#include <cmath>
#include <tuple>

namespace tfue {

std::vector<float> nearestEntities(std::vector<Neighbour> neighbours, std::size_t capacity) {
  const auto isNearer = [](const Neighbour& one, const Neighbour& other) {
    const float first = std::hypot(one.place[0], one.place[1], one.place[2]);
    const float second = std::hypot(other.place[0], other.place[1], other.place[2]);
    return std::tie(first, one.place, one.velocity, one.tags) <
           std::tie(second, other.place, other.velocity, other.tags);
  };
  std::sort(neighbours.begin(), neighbours.end(), isNearer);
  neighbours.resize((std::min)(capacity, neighbours.size()));
  std::vector<float> values;
  for (const Neighbour& each : neighbours) {
    values.insert(values.end(), each.place.begin(), each.place.end());
    values.insert(values.end(), each.velocity.begin(), each.velocity.end());
    values.insert(values.end(), each.tags.begin(), each.tags.end());
  }
  return values;
}

std::vector<float> occupancyGrid(const std::vector<Neighbour>& neighbours, GridShape shape, std::size_t tagCount) {
  std::vector<float> cells(shape.rows * shape.columns * tagCount);
  const auto rows = static_cast<float>(shape.rows);
  const auto columns = static_cast<float>(shape.columns);
  for (const Neighbour& each : neighbours) {
    const float row = rows / 2 - each.place[0] / shape.cellSize;
    const float column = columns / 2 + each.place[1] / shape.cellSize;
    if (!(row >= 0 && row < rows && column >= 0 && column < columns)) continue;
    const std::size_t cell = static_cast<std::size_t>(row) * shape.columns + static_cast<std::size_t>(column);
    for (std::size_t tag = 0; tag < tagCount; ++tag) {
      if (each.tags[tag] != 0) cells[cell * tagCount + tag] = 1;
    }
  }
  return cells;
}

}  // namespace tfue
