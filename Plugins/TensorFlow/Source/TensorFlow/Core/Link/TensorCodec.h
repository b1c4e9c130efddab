#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "Core/Link/Frame.h"
#include "Core/Link/TensorPool.h"
#include "Core/Values/Tensor.h"

// Tensors as a frame's data. tfue/protocol/tensors.py is the other side.

namespace tfue {

/// The most data that these tensors can take in a frame.
std::size_t encodedSize(std::span<const TensorRecipe> tensors);

/// Appends these valid tensors as a frame's data. Large ones go into `pool`, if there is one and it has room.
void appendTensors(std::vector<std::byte>& out, std::span<const TensorRecipe> tensors, TensorPool* pool = nullptr);

/// Appends a frame whose data they are.
void appendFrame(std::vector<std::byte>& out, const Frame& frame, std::span<const TensorRecipe> tensors,
                 TensorPool* pool);

/// The tensors that fill `data`, which they keep, or that Python has lent in `pool`. They may not be aligned.
Result<std::vector<SharedTensor>> decodeTensors(std::vector<std::byte> data, const TensorPool* pool = nullptr);

}  // namespace tfue
