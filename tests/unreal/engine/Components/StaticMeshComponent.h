#pragma once

// Evidence: Unreal_mcp, ue-mcp.

#include "Components/PrimitiveComponent.h"

class UStaticMesh;

class UStaticMeshComponent : public UPrimitiveComponent {
  STAND_IN_CLASS(UStaticMeshComponent, UPrimitiveComponent)
  bool SetStaticMesh(UStaticMesh* Mesh) { return Mesh != nullptr; }
};
