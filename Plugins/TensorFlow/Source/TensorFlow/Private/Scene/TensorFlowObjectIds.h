#pragma once

#include "Core/Scene/Scene.h"

class UObject;

// The numbers by which scripts know objects. They keep nothing alive. Game thread only.
namespace TensorFlow {

/// 0 for null, and for an object that is being destroyed.
tfue::ObjectId IdOfObject(UObject* Object);

/// Null once it has been destroyed or collected.
UObject* ObjectOfId(tfue::ObjectId Id);

/// How many numbers are remembered. Those of dead objects are forgotten each time that the count has doubled.
std::size_t CountObjectIds();

}  // namespace TensorFlow
