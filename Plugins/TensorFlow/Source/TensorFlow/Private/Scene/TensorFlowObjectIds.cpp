#include "Scene/TensorFlowObjectIds.h"

#include <unordered_map>

#include "CoreMinimal.h"
#include "UObject/Object.h"
#include "UObject/WeakObjectPtrTemplates.h"

namespace TensorFlow {
namespace {

std::unordered_map<tfue::ObjectId, TWeakObjectPtr<UObject>> ObjectsById;
std::unordered_map<const UObject*, tfue::ObjectId> IdsByAddress;  // An address may have gone to another object since.
tfue::ObjectId LastObjectId = 0;
std::size_t IdsAfterSweep = 0;

}  // namespace

tfue::ObjectId IdOfObject(UObject* Object) {
  if (!IsValid(Object)) return 0;
  if (ObjectsById.size() > 2 * IdsAfterSweep + 256) {
    std::erase_if(ObjectsById, [](const auto& Entry) { return !Entry.second.IsValid(); });
    std::erase_if(IdsByAddress, [](const auto& Entry) { return !ObjectsById.contains(Entry.second); });
    IdsAfterSweep = ObjectsById.size();
  }
  tfue::ObjectId& Id = IdsByAddress[Object];
  if (ObjectOfId(Id) != Object) {
    Id = ++LastObjectId;
    ObjectsById[Id] = Object;
  }
  return Id;
}

UObject* ObjectOfId(tfue::ObjectId Id) {
  const auto Found = ObjectsById.find(Id);
  return Found == ObjectsById.end() ? nullptr : Found->second.Get();
}

std::size_t CountObjectIds() {
  return ObjectsById.size();
}

}  // namespace TensorFlow
