// The engine's functions that the script API calls, and a few that scripts often do, with the engine's parameters.

#include <algorithm>
#include <numbers>

#include "Core/Scene/SceneNames.h"
#include "Core/Values/Ranges.h"
#include "scene/Level.h"
#include "scene/Triples.h"

namespace tfue::player {
namespace {

using Inputs = std::span<const Json>;
using Outputs = std::vector<Json>;

/// `parameters` is the inside of a JSON object with an example of each input, where V stands for a vector and T for a
/// transform. A function with no `run` is latent.
void define(LevelObject& type, const char* name, std::string parameters, decltype(LevelFunction::run) run) {
  const std::pair<std::string, std::string> shorthands[] = {
      {":T", R"(:{"rotation":{"x":0,"y":0,"z":0,"w":1},"translation":V,"scale3D":{"x":1,"y":1,"z":1}})"},
      {":V", R"(:{"x":0,"y":0,"z":0})"}};
  for (const auto& [mark, example] : shorthands) {
    for (std::size_t at = parameters.find(mark); at != parameters.npos; at = parameters.find(mark)) {
      parameters.replace(at, mark.size(), example);
    }
  }
  const bool isStatic = type.parent->name == "BlueprintFunctionLibrary";
  const bool isLatent = !run;
  type.functions.push_back({name, *parseJson("{" + parameters + "}"), isStatic, isLatent, std::move(run)});
}

bool isTrue(const Json& value) {
  return value.toBool().value_or(false);
}

bool hasTag(const LevelObject& actor, const Json& tag) {
  const auto isSame = [&](const Json& each) { return isSameIgnoringCase(each.text, tag.text); };
  return ranges::any_of(fieldOf(actor.properties, "Tags").items, isSame);
}

template <typename Predicate>
Json actorsWhere(Level& level, Predicate isWanted) {
  Json found{Json::Kind::Array};
  for (const LevelObject* actor : level.actors()) {
    if (isWanted(*actor)) found.items.push_back(referenceTo(actor->id));
  }
  return found;
}

Json componentsOf(Level& level, const LevelObject& actor, const Json& type) {
  Json found{Json::Kind::Array};
  for (const ObjectId each : actor.components) {
    if (level.find(each)->type->isChildOf(level.find(type))) found.items.push_back(referenceTo(each));
  }
  return found;
}

Json firstOf(const Json& array) {
  return array.items.empty() ? Json() : array.items[0];
}

/// With the fields of the engine's Hit Result.
Json hitResult(const LevelObject* actor, const Triple& location, double travelled, double whole, double thickness) {
  const Triple outward = actor ? minus(location, actor->body.state.location) : Triple{};
  const Triple normal = scaled(outward, actor ? 1 / length(outward) : 0);
  Json hit{Json::Kind::Object};
  hit.add("time", Json::number(actor ? travelled / whole : 1));
  hit.add("distance", Json::number(travelled));
  hit.add("location", jsonOf(location));
  hit.add("impactPoint", jsonOf(plus(location, normal, -thickness)));
  hit.add("normal", jsonOf(normal));
  hit.add("impactNormal", jsonOf(normal));
  hit.add("bBlockingHit", Json::boolean(actor != nullptr));
  hit.add("component", referenceTo(actor ? actor->components[0] : 0));
  hit.add("boneName", Json::string("None"));
  return hit;
}

/// The first ball in the way of one of this thickness. Those that it begins in do not count.
Json trace(Level& level, const Triple& start, const Triple& end, double thickness, const std::set<ObjectId>& ignored) {
  const double whole = distance(start, end);
  const Triple direction = scaled(minus(end, start), whole > 0 ? 1 / whole : 0);
  const LevelObject* nearest = nullptr;
  double reach = whole;
  for (const LevelObject* actor : level.actors()) {
    const Triple offset = minus(actor->body.state.location, start);
    const double radius = actor->body.scaledRadius() + thickness;
    const double ahead = dot(offset, direction);
    const double halfChordSquared = radius * radius - dot(offset, offset) + ahead * ahead;
    if (halfChordSquared <= 0 || radius <= thickness || ignored.contains(actor->id)) continue;
    const double entry = ahead - std::sqrt(halfChordSquared);
    if (entry < -1e-6 || entry > reach || ahead <= 0) continue;
    nearest = actor;
    reach = std::max(entry, 0.0);
  }
  return hitResult(nearest, nearest ? plus(start, direction, reach) : Triple{}, nearest ? reach : 0, whole, thickness);
}

Json traceLine(Level& level, Inputs in) {
  const Json& actorsToIgnore = in[5];
  const bool ignoresSelf = isTrue(in[7]);
  std::set<ObjectId> ignored;
  for (const Json& each : actorsToIgnore.items) ignored.insert(referencedObject(each));
  const LevelObject* context = level.find(in[0]);
  if (context && ignoresSelf) ignored.insert({context->id, context->owner});
  return trace(level, tripleOf(in[1]), tripleOf(in[2]), 0, ignored);
}

/// Roll, pitch and yaw.
Triple anglesOf(const Json& quaternion) {
  const auto [x, y, z] = tripleOf(quaternion);
  const double w = fieldOf(quaternion, "w").toNumber().value_or(1);
  constexpr double kDegrees = 180 / std::numbers::pi;
  const double sine = 2 * (z * x - w * y);
  if (std::fabs(sine) > 1 - 1e-12) return {0, std::copysign(90.0, sine), 2 * std::atan2(z, w) * kDegrees};
  return {std::atan2(-2 * (w * x + y * z), 1 - 2 * (x * x + y * y)) * kDegrees, std::asin(sine) * kDegrees,
          std::atan2(2 * (w * z + x * y), 1 - 2 * (y * y + z * z)) * kDegrees};
}

void defineActor(LevelObject& actor) {
  actor.events = {"OnActorBeginOverlap", "OnActorEndOverlap", "OnDestroyed"};
  actor.properties.add("Tags", {Json::Kind::Array});
  define(actor, "GetOwner", "", [](Level&, LevelObject&, Inputs) { return Outputs{Json()}; });
  define(actor, "ActorHasTag", R"("Tag":"")",
         [](Level&, LevelObject& self, Inputs in) { return Outputs{Json::boolean(hasTag(self, in[0]))}; });
  define(actor, "K2_DestroyActor", "", [](Level& level, LevelObject& self, Inputs) {
    level.destroy(self.id);
    return Outputs{};
  });
  define(actor, "K2_GetRootComponent", "",
         [](Level&, LevelObject& self, Inputs) { return Outputs{referenceTo(self.components[0])}; });
  define(actor, "K2_GetComponentsByClass", R"("ComponentClass":null)",
         [](Level& level, LevelObject& self, Inputs in) { return Outputs{componentsOf(level, self, in[0])}; });
  define(actor, "GetComponentByClass", R"("ComponentClass":null)",
         [](Level& level, LevelObject& self, Inputs in) { return Outputs{firstOf(componentsOf(level, self, in[0]))}; });
  define(actor, "K2_GetActorLocation", "",
         [](Level&, LevelObject& self, Inputs) { return Outputs{jsonOf(self.body.state.location)}; });
  define(actor, "K2_GetActorRotation", "", [](Level&, LevelObject& self, Inputs) {
    return Outputs{jsonOf(self.body.state.rotation, {"roll", "pitch", "yaw"})};
  });
  define(actor, "GetVelocity", "",
         [](Level&, LevelObject& self, Inputs) { return Outputs{jsonOf(self.body.state.velocity)}; });
  define(actor, "GetDistanceTo", R"("OtherActor":null)", [](Level& level, LevelObject& self, Inputs in) {
    const LevelObject* other = level.find(in[0]);
    return Outputs{Json::number(other ? distance(self.body.state.location, other->body.state.location) : 0)};
  });
  define(actor, "GetActorBounds", R"("bOnlyCollidingComponents":false,"bIncludeFromChildActors":false)",
         [](Level&, LevelObject& self, Inputs) {
           return Outputs{jsonOf(self.body.state.location), jsonOf(scaled({1, 1, 1}, self.body.scaledRadius()))};
         });
  define(actor, "K2_SetActorLocation", R"("NewLocation":V,"bSweep":false,"bTeleport":false)",
         [](Level& level, LevelObject& self, Inputs in) {
           Triple& location = self.body.state.location;
           const Triple goal = tripleOf(in[0]);
           const Json hit =
               trace(level, location, isTrue(in[1]) ? goal : location, self.body.scaledRadius(), {self.id});
           location = isTrue(fieldOf(hit, "bBlockingHit")) ? tripleOf(fieldOf(hit, "location")) : goal;
           return Outputs{Json::boolean(true), hit};
         });
}

void defineComponents(Level& level) {
  define(level.addClass("ActorComponent", "Object"), "GetOwner", "",
         [](Level&, LevelObject& self, Inputs) { return Outputs{referenceTo(self.owner)}; });
  level.addClass("TensorFlowComponent", "ActorComponent");
  LevelObject& placed = level.addClass("SceneComponent", "ActorComponent");  // Each is where its actor is.
  define(placed, "K2_GetComponentLocation", "", [](Level& its, LevelObject& self, Inputs) {
    return Outputs{jsonOf(its.find(self.owner)->body.state.location)};
  });
  define(placed, "K2_GetComponentRotation", "", [](Level& its, LevelObject& self, Inputs) {
    return Outputs{jsonOf(its.find(self.owner)->body.state.rotation, {"roll", "pitch", "yaw"})};
  });
  LevelObject& primitive = level.addClass("PrimitiveComponent", "SceneComponent");
  level.addClass("SphereComponent", "PrimitiveComponent");
  level.addClass("StaticMeshComponent", "PrimitiveComponent");
  define(primitive, "AddForce", R"("Force":V,"BoneName":"","bAccelChange":false)",
         [](Level& its, LevelObject& self, Inputs in) {
           Body& body = its.find(self.owner)->body;
           body.acceleration = plus(body.acceleration, tripleOf(in[0]), isTrue(in[2]) ? 1 : 1 / body.mass);
           return Outputs{};
         });
  define(primitive, "AddImpulse", R"("Impulse":V,"BoneName":"","bVelChange":false)",
         [](Level& its, LevelObject& self, Inputs in) {
           Body& body = its.find(self.owner)->body;
           body.state.velocity = plus(body.state.velocity, tripleOf(in[0]), isTrue(in[2]) ? 1 : 1 / body.mass);
           return Outputs{};
         });
}

void defineGameplayStatics(LevelObject& statics) {
  define(statics, "GetTimeSeconds", R"("WorldContextObject":null)",
         [](Level& level, LevelObject&, Inputs) { return Outputs{Json::number(level.time())}; });
  define(statics, "GetWorldDeltaSeconds", R"("WorldContextObject":null)",
         [](Level& level, LevelObject&, Inputs) { return Outputs{Json::number(level.frameTime())}; });
  define(statics, "GetAllActorsOfClass", R"("WorldContextObject":null,"ActorClass":null)",
         [](Level& level, LevelObject&, Inputs in) {
           const LevelObject* type = level.find(in[1]);
           return Outputs{actorsWhere(level, [&](const LevelObject& each) { return each.type->isChildOf(type); })};
         });
  define(statics, "GetAllActorsWithTag", R"("WorldContextObject":null,"Tag":"")",
         [](Level& level, LevelObject&, Inputs in) {
           return Outputs{actorsWhere(level, [&](const LevelObject& each) { return hasTag(each, in[1]); })};
         });
  for (LevelFunction& each : statics.functions) each.hasReturnValue = !each.name.starts_with("GetAllActors");
  define(statics, "GetPlayerPawn", R"("WorldContextObject":null,"PlayerIndex":0)",
         [](Level& level, LevelObject&, Inputs in) {
           const LevelObject* pawn = in[1].toInteger() == 0 ? level.findClass("Pawn") : nullptr;
           return Outputs{
               firstOf(actorsWhere(level, [&](const LevelObject& each) { return each.type->isChildOf(pawn); }))};
         });
  define(statics, "BeginDeferredActorSpawnFromClass",
         R"("WorldContextObject":null,"ActorClass":null,"SpawnTransform":T,)"
         R"("CollisionHandlingOverride":"","Owner":null,"TransformScaleMethod":"")",
         [](Level& level, LevelObject&, Inputs in) {
           LevelObject* type = level.find(in[1]);
           if (!type || !type->isChildOf(level.findClass("Actor"))) return Outputs{Json()};
           LevelObject& actor = level.spawn(*type);
           ActorState& state = actor.body.state;
           state.location = tripleOf(fieldOf(in[2], "translation"));
           state.rotation = anglesOf(fieldOf(in[2], "rotation"));
           const Triple scale = tripleOf(fieldOf(in[2], "scale3D"));
           for (std::size_t axis = 0; axis < 3; ++axis) state.scale[axis] *= scale[axis];
           return Outputs{referenceTo(actor.id)};
         });
  define(statics, "FinishSpawningActor", R"("Actor":null,"SpawnTransform":T,"TransformScaleMethod":"")",
         [](Level&, LevelObject&, Inputs in) { return Outputs{in[0]}; });
}

void defineSystemLibrary(LevelObject& system) {
  const std::string traced =
      R"("WorldContextObject":null,"Start":V,"End":V,"TraceChannel":"","bTraceComplex":false,"ActorsToIgnore":[null],)"
      R"("DrawDebugType":"","bIgnoreSelf":false,"TraceColor":{},"TraceHitColor":{},"DrawTime":0)";
  define(system, "LineTraceSingle", traced, [](Level& level, LevelObject&, Inputs in) {
    const Json hit = traceLine(level, in);
    return Outputs{fieldOf(hit, "bBlockingHit"), hit};
  });
  // The engine's ends at the first hit that blocks, and here all do.
  define(system, "LineTraceMulti", traced, [](Level& level, LevelObject&, Inputs in) {
    const Json hit = traceLine(level, in);
    const Json& hasHit = fieldOf(hit, "bBlockingHit");
    Json hits{Json::Kind::Array};
    if (isTrue(hasHit)) hits.items.push_back(hit);
    return Outputs{hasHit, hits};
  });
  define(system, "PrintString",
         R"("WorldContextObject":null,"InString":"","bPrintToScreen":true,"bPrintToLog":true,)"
         R"("TextColor":{},"Duration":0,"Key":"")",
         [](Level& level, LevelObject&, Inputs in) {
           level.log(in[1].text);
           return Outputs{};
         });
  for (const char* function : {"GetDisplayName", "GetPathName"}) {
    define(system, function, R"("Object":null)", [](Level& level, LevelObject&, Inputs in) {
      const LevelObject* object = level.find(in[0]);
      return Outputs{Json::string(object ? object->name : "None")};
    });
  }
  define(system, "Delay", R"("WorldContextObject":null,"Duration":0)", nullptr);
}

}  // namespace

void addEngineClasses(Level& level) {
  level.addClass("Object", "");
  for (const char* name : {"Class", "World", "BlueprintFunctionLibrary"}) level.addClass(name, "Object");
  defineActor(level.addClass("Actor", "Object"));
  level.addClass("StaticMeshActor", "Actor");
  define(level.addClass("Pawn", "Actor"), "AddMovementInput", R"("WorldDirection":V,"ScaleValue":0,"bForce":false)",
         [](Level&, LevelObject& self, Inputs in) {
           self.body.input = plus(self.body.input, tripleOf(in[0]), in[1].toNumber().value_or(0));
           return Outputs{};
         });
  level.addClass("Character", "Pawn");
  defineComponents(level);
  defineGameplayStatics(level.addClass("GameplayStatics", "BlueprintFunctionLibrary"));
  defineSystemLibrary(level.addClass("KismetSystemLibrary", "BlueprintFunctionLibrary"));
  define(level.addClass("KismetMathLibrary", "BlueprintFunctionLibrary"), "ClassIsChildOf",
         R"("TestClass":null,"ParentClass":null)", [](Level& its, LevelObject&, Inputs in) {
           const LevelObject* type = its.find(in[0]);
           return Outputs{Json::boolean(type && type->isChildOf(its.find(in[1])))};
         });
}

}  // namespace tfue::player
