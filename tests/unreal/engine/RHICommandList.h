#pragma once

// Evidence: Tempo, CARLA.
class FRHICommandList {};
class FRHICommandListImmediate : public FRHICommandList {};
