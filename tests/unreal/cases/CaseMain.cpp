#include "Case.h"

int main(int Count, char** Arguments) {
  EXPECT(Count == 2 && Case::All().contains(Arguments[1]));
  StandIn::StartModules();
  Case::All()[Arguments[1]]();
  StandIn::StopModules();
}
