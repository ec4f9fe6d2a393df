// The 128-bit block that AES works on.
#pragma once

#include "core/target.h"

namespace hg {

struct alignas(16) Label {
  u32 words[4];
};

}  // namespace hg
