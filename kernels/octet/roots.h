// Lets the code that reads, writes and maps one point at a time take eight square roots at once.
// That code runs twice over a pack: first to learn which powers it will ask for, and then to be
// given them. The powers are nine tenths of its work.
#pragma once

#include "field/root_power.h"
#include "octet/field.h"

namespace hg {

class SharedRoots {
 public:
  using F = Octet::Single;

  SharedRoots() { current = this; }
  ~SharedRoots() { current = nullptr; }
  SharedRoots(const SharedRoots&) = delete;
  SharedRoots& operator=(const SharedRoots&) = delete;

  void turn_to(int row) {
    row_ = row;
    asked_ = 0;
  }

  // Ends the first pass. Returns whether it asked for a power, which makes its results worthless.
  bool compute() {
    for (int i = 0; i < most_asked_; ++i) {
      powers_[i] = raise_for_root<Octet>(Octet::of(bases_[i])).elements();
    }
    are_computed_ = true;
    return most_asked_ > 0;
  }

  static HG_CALLED F power_of(const F& base) {
    if (current == nullptr || current->asked_ == kMostPowers) {
      return raise_for_root<F>(base);
    }
    return current->answer(base);
  }

 private:
  // Hashing to a curve maps two elements.
  static constexpr int kMostPowers = 2;

  F answer(const F& base) {
    const int i = asked_++;
    F& known = bases_[i].rows[row_];
    if (!are_computed_) {
      most_asked_ = asked_ > most_asked_ ? asked_ : most_asked_;
      known = base;
      return base;
    }
    // The bases differ only if one came from an earlier root, whatever the secrets.
    const bool was_foreseen = i < most_asked_ && known.equals(base) != 0;
    return was_foreseen ? powers_[i].rows[row_] : raise_for_root<F>(base);
  }

  static inline HG_PER_THREAD SharedRoots* current;

  Eight<F> bases_[kMostPowers]{};
  Eight<F> powers_[kMostPowers];
  int row_ = 0;
  int asked_ = 0;
  int most_asked_ = 0;
  bool are_computed_ = false;
};

}  // namespace hg
