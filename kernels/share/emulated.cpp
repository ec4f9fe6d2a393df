// The GPU's code on one CPU thread, for tests.
#define HG_EMULATED 1
#define HG_THREADS 256

#include "share/device.h"

extern "C" void hg_share_emulated(const hg::share::Work* work, hg::u32 blocks) {
  for (hg::u32 block = 0; block < blocks; ++block) {
    hg::share::run_block(*work, block);
  }
}
