#pragma once

struct FInputChord {};  // Evidence: LuaMachine.
