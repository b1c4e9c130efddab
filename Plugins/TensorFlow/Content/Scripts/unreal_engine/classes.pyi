# The usual classes, for editors to offer. Any other name works too.

from tfue.api.scene.objects import UObject

Actor: UObject
ActorComponent: UObject
AIController: UObject
BoxComponent: UObject
CameraComponent: UObject
CapsuleComponent: UObject
Character: UObject
CharacterMovementComponent: UObject
GameplayStatics: UObject
KismetMathLibrary: UObject
KismetSystemLibrary: UObject
Object: UObject
Pawn: UObject
PlayerController: UObject
PrimitiveComponent: UObject
SceneComponent: UObject
SkeletalMeshComponent: UObject
SphereComponent: UObject
StaticMesh: UObject
StaticMeshActor: UObject
StaticMeshComponent: UObject
TensorFlowComponent: UObject

def __getattr__(name: str) -> UObject: ...
