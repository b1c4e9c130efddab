#pragma once

#include "UObject/Object.h"  // Evidence: Tempo.
