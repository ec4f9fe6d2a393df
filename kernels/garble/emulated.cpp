// The GPU's code on one CPU thread, for tests. Its look-ups are not constant-time here.
#define HG_EMULATED 1
#define HG_THREADS 256

#include "garble/device.h"

extern "C" void hg_garble_emulated(const hg::garble::Work* work) {
  hg::u32 aes_tables[hg::kTableWords];
  for (hg::u32 block = 0; block < work->blocks; ++block) {
    hg::garble::run_block(*work, aes_tables, block);
  }
}
