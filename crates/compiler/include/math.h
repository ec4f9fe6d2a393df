/* The functions are in the compiler's library, and need no declaration. */
#pragma once
#define INFINITY (1 / 0.0f)
#define HUGE_VALF INFINITY
#define HUGE_VAL (1 / 0.0)
#define NAN (-(0 / 0.0f))
#define __EITHER(name, x) (sizeof(x) == sizeof(float) ? __builtin_##name##f(x) : __builtin_##name(x))
#define isnan(x) __EITHER(isnan, x)
#define isinf(x) __EITHER(isinf, x)
#define isfinite(x) __EITHER(isfinite, x)
#define signbit(x) __EITHER(signbit, x)
#define M_E 2.718281828459045
#define M_LOG2E 1.4426950408889634
#define M_LOG10E 0.4342944819032518
#define M_LN2 0.6931471805599453
#define M_LN10 2.302585092994046
#define M_PI 3.141592653589793
#define M_PI_2 1.5707963267948966
#define M_PI_4 0.7853981633974483
#define M_SQRT2 1.4142135623730951
#define M_SQRT1_2 0.7071067811865476
