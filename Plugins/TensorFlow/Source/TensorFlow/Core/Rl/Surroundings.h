#pragma once

#include <array>
#include <cstddef>
#include <vector>

// The arithmetic of the sensors that observe the actors around an agent.

namespace tfue {

/// An actor as a sensor sees it: forward, right and up from the sensor, in metres.
struct Neighbour {
  std::array<float, 3> place{};
  std::array<float, 3> velocity{};
  std::vector<float> tags;  ///< 1 or 0 for each tag that the sensor tells apart.
};

/// The values of an entity list: for each of the `capacity` nearest, its place, its velocity and its tags.
/// The order of `neighbours`, which the engine does not fix, makes no difference.
std::vector<float> nearestEntities(std::vector<Neighbour> neighbours, std::size_t capacity);

/// A level grid, centred on the sensor.
struct GridShape {
  std::size_t rows = 1;     ///< The first is furthest ahead.
  std::size_t columns = 1;  ///< The first is furthest left.
  float cellSize = 1;       ///< In metres.
};

/// Rows x columns x `tagCount` values: 1 where the place of an actor with that tag lies in that cell, and else 0.
std::vector<float> occupancyGrid(const std::vector<Neighbour>& neighbours, GridShape shape, std::size_t tagCount);

}  // namespace tfue
