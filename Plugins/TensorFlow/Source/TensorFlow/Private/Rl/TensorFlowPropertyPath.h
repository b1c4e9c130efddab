#pragma once

#include <span>
#include <vector>

#include "Core/Values/Result.h"
#include "CoreMinimal.h"

class AActor;

// An actor's properties as numbers. A path is names joined by colons, each a property, a component or a member.
// Booleans are 0 or 1, enums their number, and structs and arrays the numbers in them, in order.
namespace TensorFlow {

/// Fails if there are none, or not `Count` unless that is 0.
tfue::Result<std::vector<double>> ReadNumbers(AActor& Actor, const FString& Path, std::size_t Count = 0);

/// Whole numbers are rounded. Calls no setter, but a scene component is moved and drawn anew.
tfue::Status WriteNumbers(AActor& Actor, const FString& Path, std::span<const double> Values);

}  // namespace TensorFlow
