// The GPU's code on one CPU thread, for tests. Its look-ups are not constant-time here.
#define HG_EMULATED 1
#define HG_THREADS 256

#include "silent/device.h"

extern "C" void hg_silent_emulated(const hg::silent::Work* work) {
  hg::u32 tables[hg::kTableWords];
  for (hg::u32 tree = 0; tree < work->trees; ++tree) {
    hg::silent::run_block(*work, tables, tree);
  }
}
