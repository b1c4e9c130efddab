#pragma once

struct FSlateIcon {};  // Evidence: UEGitPlugin.
