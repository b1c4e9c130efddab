#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace tfue {

/// Changes the rate of a stream of interleaved samples, with no delay. What the lower rate cannot carry is filtered
/// out by a windowed sinc. Equal rates pass the samples unchanged.
class Resampler {
 public:
  Resampler(int fromRate, int toRate, std::size_t channels);

  /// Appends the output that these whole frames complete.
  void push(std::span<const float> samples, std::vector<float>& out);

  /// Appends the rest, so that the output lasts as long as the input. Nothing may be pushed afterwards.
  void finish(std::vector<float>& out);

 private:
  std::int64_t from_, to_;      ///< The rates, without their common factor.
  std::size_t reach_;           ///< Input frames on each side of an output frame.
  std::size_t phases_;          ///< Places between two input frames that have a kernel; the others interpolate.
  std::vector<float> kernels_;  ///< `2 * reach_` weights for each phase, and for the one after the last.
  std::vector<std::vector<float>> pending_;  ///< Each channel's input, from the first frame that the next output needs.
  std::int64_t position_ = 0;                ///< Of the next output in `pending_`, in frames times `to_`.
};

}  // namespace tfue
