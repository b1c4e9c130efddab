#include <limits>

#include "Case.h"
#include "StandIn/Describe.h"
#include "TensorFlowCaseTypes.h"
#include "TensorFlowJsonLibrary.h"
#include "UObject/Stack.h"

namespace {

using UJson = UTensorFlowJsonLibrary;

/// Runs the node's thunk, as a Blueprint does.
template <typename T>
FString StructToJsonNode(T Value, FProperty* Pin = StandIn::Describe<T>()) {
  FFrame Stack{.StandInPins = {{Pin, &Value}}};
  FString Json;
  UJson::execStructToJson(nullptr, Stack, &Json);
  EXPECT(Stack.bStandInFinished);
  return Json;
}

template <typename T>
bool JsonToStructNode(FString Json, T& Value, FProperty* Pin = StandIn::Describe<T>()) {
  FFrame Stack{.StandInPins = {{StandIn::Describe<FString>(), &Json}, {Pin, &Value}}};
  bool bFilled = false;
  UJson::execJsonToStruct(nullptr, Stack, &bFilled);
  EXPECT(Stack.bStandInFinished);
  return bFilled;
}

}  // namespace

CASE(EveryKindOfMemberGoesToJsonAndBack) {
  const FString Json =
      uR"({"bDone":true,"speed":0.3,"ticks":-9007199254740995,"title":"ü \"\n","map":"Pit","motto":"Go","bytes":[0,255],)"
      uR"("players":[{"playerId":1,"ballPosition":{"x":0.1,"y":-2,"z":1e+30},"team":"Blue"}],)"
      uR"("scores":{"a_b_c":1.5,"North":2},"doors":{"4":true},"visited":[3,1],"pair":[8,9]})";
  FTensorFlowCaseMatch Match;
  EXPECT(JsonToStructNode(Json, Match));
  EXPECT(Match.Players[0].Team == ETensorFlowCaseTeam::Blue && Match.Ticks == -9007199254740995);
  EXPECT_EQUAL(StructToJsonNode(Match), Json);
}

CASE(AStructIsFilledInPartIgnoringCase) {
  FTensorFlowCaseMatch Match;
  EXPECT(JsonToStructNode(
      uR"({"SPEED":2,"referee":null,"other":1,"bytes":"AAH/","players":[{"TEAM":"blue"},{"team":1}]})", Match));
  EXPECT_EQUAL(Match.Speed, 2.0f);
  EXPECT_EQUAL(Match.Title, u"é \"q\"");
  EXPECT_EQUAL(Match.Bytes, TArray<uint8>{0, 1, 255});
  EXPECT(Match.Players[0].PlayerID == 7 && Match.Players[0].Team == ETensorFlowCaseTeam::Blue);
  EXPECT(Match.Players[1].Team == ETensorFlowCaseTeam::Blue);
}

CASE(AFieldOfTheWrongTypeIsNamedAndNothingChanges) {
  const std::pair<const TCHAR*, const char*> Faults[] = {
      {uR"("players":[{},{"ballPosition":{"y":"up"}}])",
       R"("players.1.ballPosition.y" must be a number, not the string "up")"},
      {uR"("players":[{"team":"Green"}])", "must be one of Red, Blue"},
      {uR"("players":[{"playerId":1.5}])", "must be a whole number, not 1.5"},
      {uR"("players":[{"playerId":3000000000}])", "must be a number that fits its type"},
      {uR"("bytes":[256])", R"("bytes.0" must be a number that fits)"},
      {uR"("bytes":"not base64")", "an array or base64"},
      {uR"("speed":1e39)", "fits in 32 bits"},
      {uR"("title":[])", R"("title" must be a string, not an array)"},
      {uR"("doors":{"front":true})", R"("doors.front" must be a whole number)"},
      {uR"("visited":{})", "must be an array, not an object"},
      {uR"("pair":[1,2,3])", "at most 2 values"},
      {uR"("referee":"me")", "JSON cannot set its type"},
      {uR"("speed":null)", R"("speed" must be a number, not null. A script's NaN)"},
      {uR"("ticks":null)", "must be a whole number, not null"},
      {uR"("bDone":null)", "must be true or false, not null"},
      {uR"("title":null)", "must be a string, not null"},
      {uR"("players":null)", "must be an array, not null"},
      {uR"("players":[null])", "must be an object, not null"},
      {uR"("players":[{"team":null}])", "must be one of Red, Blue, not null"},
      {uR"("players":[{"ballPosition":{"x":0,"y":null}}])", R"("players.0.ballPosition.y" must be a number, not null)"},
      {uR"("bytes":[1,null])", R"("bytes.1" must be a whole number, not null)"},
      {uR"("scores":{"North":null})", R"("scores.North" must be a number, not null)"},
      {uR"("doors":{"null":true})", R"("doors.null" must be a whole number)"},
      {uR"("visited":[null])", "must be a whole number, not null"},
      {uR"("pair":null)", "must be an array, not null"},
      {uR"("pair":[5,null])", R"("pair.1" must be a whole number, not null)"},
      {uR"("speed":,)", "not JSON: expected a value at character 23"},
  };
  for (const auto& [Field, Message] : Faults) {
    FTensorFlowCaseMatch Match;
    StandIn::Logged.clear();
    EXPECT(!JsonToStructNode(FString(uR"({"bDone":true,)") + Field + u"}", Match));
    EXPECT_CONTAINS(StandIn::Logged, Message);
    EXPECT_EQUAL(StructToJsonNode(Match), StructToJsonNode(FTensorFlowCaseMatch()));
  }
}

CASE(BlueprintStructsUseTheNamesThatTheUserTyped) {
  struct FLayout {
    double Level, Distance, Spaced;
  } Value{1, 2, 3};
  FStructProperty Pin;
  Pin.Struct = StandIn::NewStruct("UserDefinedStruct", nullptr);
  StandIn::AddProperty(*Pin.Struct, StandIn::Describe<double>(), "level_73_1B3AEC0845463993181018AAA766FED4", 0, 0);
  StandIn::AddProperty(*Pin.Struct, StandIn::Describe<double>(), "distance_to_target", 8, 0);
  StandIn::AddProperty(*Pin.Struct, StandIn::Describe<double>(), "LeftHand_2_1B3AEC0845463993181018AAA766FED5", 16, 0);
  Pin.Struct->StandInProperties[2]->StandInAuthoredName = u"Left Hand";

  EXPECT_EQUAL(StructToJsonNode(Value, &Pin), uR"({"level":1,"distance_to_target":2,"left Hand":3})");
  EXPECT(JsonToStructNode(uR"({"LEVEL":4,"distance":9,"left_hand":9})", Value, &Pin));
  EXPECT(Value.Level == 4 && Value.Distance == 2 && Value.Spaced == 3);
  EXPECT(JsonToStructNode(uR"({"LeftHand_2_1B3AEC0845463993181018AAA766FED5":5})", Value, &Pin));
  EXPECT(Value.Spaced == 5);
}

CASE(AWildcardPinWithoutAStructIsAnError) {
  int32 Number = 0;
  EXPECT_EQUAL(StructToJsonNode(Number), u"");
  EXPECT(!JsonToStructNode(u"{}", Number, nullptr));
  EXPECT_CONTAINS(StandIn::Logged, "Json To Struct: Connect a struct");
}

CASE(AnObjectIsBuiltFieldByField) {
  FString Json = UJson::SetJsonNumber(u"", u"North", 0.5);
  Json = UJson::SetJsonString(Json, u"who.name", u"\"},{");
  Json = UJson::SetJsonBool(Json, u"who.alive", true);
  Json = UJson::SetJsonFloatArray(Json, u"rays", {0.1f, std::numeric_limits<float>::quiet_NaN()});
  Json = UJson::SetJsonInteger(Json, u"rays.2", 3);
  Json = UJson::SetJsonValue(Json, u"North", u"[ {} ]");
  EXPECT_EQUAL(Json, uR"({"North":[{}],"who":{"name":"\"},{","alive":true},"rays":[0.1,null,3]})");

  EXPECT_EQUAL(UJson::SetJsonInteger(Json, u"rays.9", 1), Json);
  EXPECT_CONTAINS(StandIn::Logged, R"(The path "rays.9" reaches an array of 3, which has no "9")");
}

CASE(GettersFollowAPath) {
  const FString Json = uR"({"scores": [[0.5, 1], [2, 3.0]], "Label": "seven", "ok": true, "rows": ["a", {"b": 1}]})";
  double Number = 9;
  int32 Whole = 9;
  bool bTruth = false;
  FString Text;
  TArray<float> Floats;
  TArray<FString> Texts;
  EXPECT(UJson::GetJsonNumber(Json, u"scores.0.0", Number) && Number == 0.5);
  EXPECT(UJson::GetJsonInteger(Json, u"scores.1.1", Whole) && Whole == 3);
  EXPECT(UJson::GetJsonBool(Json, u"ok", bTruth) && bTruth);
  EXPECT(UJson::GetJsonString(Json, u"label", Text) && Text == u"seven");
  EXPECT(UJson::GetJsonFloatArray(Json, u"scores", Floats) && Floats == TArray<float>{0.5, 1, 2, 3});
  EXPECT(UJson::GetJsonStringArray(Json, u"rows", Texts) && Texts == TArray<FString>{u"a", uR"({"b":1})"});
  EXPECT(UJson::GetJsonKeys(Json, u"", Texts) && Texts.Num() == 4);

  EXPECT(!UJson::GetJsonNumber(Json, u"scores.2", Number) && Number == 0);
  EXPECT(!UJson::GetJsonInteger(Json, u"scores.0.0", Whole));
  EXPECT(!UJson::GetJsonFloatArray(Json, u"rows", Floats) && Floats.IsEmpty());
  EXPECT(!UJson::GetJsonFloatArray(u"[1, 1e39]", u"", Floats));
  EXPECT(!UJson::GetJsonFloatArray(u"[1, null]", u"", Floats));
  EXPECT(!UJson::GetJsonStringArray(u"[1, null]", u"", Texts) && Texts.IsEmpty());
  EXPECT_EQUAL(StandIn::Logged, u"");
  EXPECT(!UJson::GetJsonNumber(u"{'a': 1}", u"a", Number));
  EXPECT_CONTAINS(StandIn::Logged, "expected a name in double quotes at character 2");
}
