#include "TensorFlowAddSample.h"

#include "TensorFlowComponent.h"
#include "TensorFlowJsonLibrary.h"

ATensorFlowAddSample::ATensorFlowAddSample() {
  Script->TensorFlowModule = TEXT("add_example");
  Script->ShouldTrainOnBeginPlay = false;
}

void ATensorFlowAddSample::BeginPlay() {
  Script->OnInputResults.AddUniqueDynamic(this, &ATensorFlowAddSample::ShowSum);
  Super::BeginPlay();
  // The input waits in a queue until the script is ready.
  const FString WithA = UTensorFlowJsonLibrary::SetJsonNumber(FString(), TEXT("a"), A);
  Script->SendJsonInput(UTensorFlowJsonLibrary::SetJsonNumber(WithA, TEXT("b"), B));
}

void ATensorFlowAddSample::ShowSum(const FString& Results) {
  double Sum = 0;
  const bool bIsNumber = UTensorFlowJsonLibrary::GetJsonNumber(Results, TEXT("c"), Sum);
  Show(bIsNumber ? FString::Printf(TEXT("%g + %g = %g"), A, B, Sum) : Results);
}
