// The lines of the optimal ate pairing's Miller loop, from a walk through the multiples of a point
// of the twist. Costs are in products of Fp2 (M) and squares (S).
#pragma once

#include "pairing/groups.h"

namespace hg {

// At a point (x, y) of G1, a line's value has the terms y_slope * y, x_slope * x and constant.
template <int N>
struct Line {
  Fp2<N> y_slope, x_slope, constant;
};

enum class Move : u8 { kDouble, kAdd, kSubtract, kAddPsi, kSubtractPsiTwice };

// Calls `visit` with each of the loop's moves.
template <int N, class Visit>
HG_INLINE void for_each_move(const Visit& visit) {
  const PublicDigits<N> digits{kLoopDigits};
  const int doublings = digits.count() - 1;
  HG_ROLLED
  for (int step = 0; step < 2 * doublings + (is_bls<N>() ? 0 : 2); ++step) {
    Move move = step % 2 == 0 ? Move::kAddPsi : Move::kSubtractPsiTwice;
    if (step < 2 * doublings) {
      const int digit = digits[1 + step / 2];
      if (step % 2 != 0 && digit == 0) {
        continue;
      }
      const Move sum = digit > 0 ? Move::kAdd : Move::kSubtract;
      move = step % 2 == 0 ? Move::kDouble : sum;
    }
    visit(move);
  }
}

// The running multiple, in homogeneous coordinates. A point outside G2 may bring z to zero, where
// it stays.
template <int N>
class Walk {
 public:
  using F = Fp2<N>;
  using Choice = typename F::Choice;
  using Entry = typename G2<N>::Entry;

  HG_INLINE void start(const Entry& q) {
    base_ = q;
    x_ = q.x;
    y_ = PublicDigits<N>{kLoopDigits}[0] < 0 ? -q.y : q.y;
    z_ = F::one();
  }

  HG_INLINE void make(Move move, Line<N>& line) {
    if (move == Move::kDouble) {
      tangent(line);
      return;
    }
    if (move == Move::kAddPsi || move == Move::kSubtractPsiTwice) {
      base_ = base_image();
    }
    const bool adds = move == Move::kAdd || move == Move::kAddPsi;
    chord(line, base_.x, adds ? base_.y : -base_.y);
  }

  // After the last move. The walk has computed all but one term of is_in_subgroup's relation.
  HG_CALLED Choice base_is_in_subgroup() const {
    const Entry image = base_image();
    const F y = is_bls<N>() ? image.y : -image.y;
    return ~z_.is_zero() & x_.equals(image.x * z_) & y_.equals(y * z_);
  }

 private:
  HG_INLINE Entry base_image() const {
    const auto image = psi<N>(G2<N>::lift(base_));
    return {image.x, image.y};
  }

  // 3M + 6S, and one product by a constant (Costello, Lange and Naehrig).
  HG_CALLED void tangent(Line<N>& line) {
#ifdef HG_CREW
    const F roots[] = {x_, y_, z_, y_ + z_};
    F squares[4];
    share_parts(roots[own_part(4)].squared(), squares);
    const auto& [xx, yy, zz, both] = squares;
    const F e = times_triple_b(zz);
    line = {yy + zz - both, xx + xx + xx, e - yy};
    const F triple_e = e + e + e;
    const F mean = (yy + triple_e).half();
    const F factors[][2] = {{x_, y_}, {yy, line.y_slope}, {mean, mean}, {e, triple_e}};
    F products[4];
    share_parts(factors[own_part(4)][0] * factors[own_part(4)][1], products);
    x_ = products[0].half() * (yy - triple_e);
    y_ = products[2] - products[3];
    z_ = -products[1];
#else
    const F xx = x_.squared();
    line.x_slope = xx + xx + xx;
    const F yy = y_.squared();
    const F zz = z_.squared();
    line.y_slope = yy + zz - (y_ + z_).squared();
    z_ = -(yy * line.y_slope);
    const F e = times_triple_b(zz);
    line.constant = e - yy;
    const F triple_e = e + e + e;
    x_ = (x_ * y_).half() * (yy - triple_e);
    const auto ee = e.squared_lazily();
    y_ = F::reduced((yy + triple_e).half().squared_lazily() - ee - ee - ee);
#endif
  }

  // BLS12-381's twist has b = 4 xi.
  static HG_INLINE F times_triple_b(const F& value) {
    if (!is_bls<N>()) {
      return value * F::in_pair(kTripleTwistB);
    }
    const F twice = (value + value).times_xi();
    const F six_times = twice + twice + twice;
    return six_times + six_times;
  }

  // 11M + 2S.
  HG_CALLED void chord(Line<N>& line, const F& x, const F& y) {
    const F fall = y * z_ - y_;
    const F run = x_ - x * z_;
    line = {run, fall, -F::reduced(fall.times_lazily(x) + run.times_lazily(y))};
    const F run2 = run.squared();
    const F run3 = run * run2;
    const F scaled_x = x_ * run2;
    const F h = run3 + z_ * fall.squared() - scaled_x - scaled_x;
    x_ = run * h;
    y_ = F::reduced(fall.times_lazily(h - scaled_x) - run3.times_lazily(y_));
    z_ = z_ * run3;
  }

  F x_, y_, z_;
  Entry base_;
};

}  // namespace hg
