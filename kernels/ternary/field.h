// GF(3^m). A layout's threads multiply together, so none may branch on its data around a product.
#pragma once

#include "small/conjugates.h"
#include "ternary/planes.h"

#ifdef HG_HOST
#include "ternary/product_host.h"
#else
#include "ternary/product_device.h"
#endif

namespace hg::ternary {

template <class Parameters, class Layout = ThreadLayout>
struct Element {
  using Curve = Parameters;
  static constexpr int kWords = Curve::kWords;

  Planes<kWords> planes;

  static HG_INLINE Element constant(int value) {
    Element result{};
    result.planes.plus[0] = (value % 3 + 3) % 3 == 1 ? 1 : 0;
    result.planes.minus[0] = (value % 3 + 3) % 3 == 2 ? 1 : 0;
    return result;
  }

  HG_INLINE bool is_zero() const { return planes.is_zero_from(0); }

  HG_INLINE Element operator+(const Element& other) const { return plus<1>(other); }
  HG_INLINE Element operator-(const Element& other) const { return plus<-1>(other); }

  HG_INLINE Element operator-() const {
    Element result;
    HG_UNROLL
    for (int i = 0; i < kWords; ++i) {
      result.planes.plus[i] = planes.minus[i];
      result.planes.minus[i] = planes.plus[i];
    }
    return result;
  }

  HG_INLINE Element operator*(const Element& other) const {
    Element result;
    multiply(result, *this, other);
    return result;
  }

  // this + Sign × other, for a sign of ±1. It must stay inline: NVRTC 13.0 would pass a call's
  // operands by value, and then miscompiles the pairing of degree 509.
  template <int Sign>
  HG_INLINE Element plus(const Element& other) const {
    Element sum = *this;
    const Planes<kWords> term = Sign > 0 ? other.planes : (-other).planes;
    HG_UNROLL
    for (int i = 0; i < kWords; ++i) {
      sum.planes.add(i, term.plus[i], term.minus[i]);
    }
    return sum;
  }

  HG_INLINE Element cubed(int times = 1) const {
    Element result = *this;
    cube_repeatedly<Curve>(result.planes, times);
    return result;
  }

  // Zero gives zero. The product of all m conjugates is ±1, and so its own inverse.
  HG_INLINE Element inverse() const {
    Element others;
    multiply_conjugates(others, cubed(), Curve::kDegree - 1, 1);
    return others * (others * *this);
  }

  // A root if there is one: the power (3^m + 1) / 4 = 1 + 6 (1 + 9 + … + 9^((m − 3) / 2)).
  HG_INLINE Element square_root() const {
    Element power;
    multiply_conjugates(power, (*this * *this).cubed(), Curve::kDegree / 2, 2);
    return power * *this;
  }

 private:
  static HG_CALLED void multiply(Element& result, const Element& a, const Element& b) {
    Planes<2 * kWords> product;
    Layout::template multiply<Curve::kDegree>(product, a.planes, b.planes);
    reduce<Curve, 2 * Curve::kDegree - 1>(result.planes, product);
  }

  static HG_CALLED void multiply_conjugates(Element& result, const Element& value, int count,
                                            int cubings) {
    combine_conjugates(
        result, value, count, [](Element& a, const Element& b) { multiply(a, a, b); },
        [cubings](Element& a, int times) { cube_repeatedly<Curve>(a.planes, cubings * times); });
  }
};

}  // namespace hg::ternary
