// A template, for floats and for doubles.
typedef union { REAL real; WORD bits; } $view@;
int $signbit@(REAL x) { return ($view@){x}.bits >> (8 * sizeof x - 1); }
REAL $fabs@(REAL x) { return ($view@){.bits = ($view@){x}.bits << 1 >> 1}.real; }
REAL $copysign@(REAL x, REAL y) { return $signbit@(y) ? -$fabs@(x) : $fabs@(x); }
int $isnan@(REAL x) { return x != x; }
int $isinf@(REAL x) { return $fabs@(x) == 1 / 0.0f ? 1 - 2 * $signbit@(x) : 0; }
int $isfinite@(REAL x) { return $fabs@(x) < 1 / 0.0f; }
REAL $fmin@(REAL x, REAL y) { return x < y || y != y ? x : y; }
REAL $fmax@(REAL x, REAL y) { return x > y || y != y ? x : y; }

REAL $sqrt@(REAL x) { return %%sqrt(x); }
REAL $floor@(REAL x) { return %%floor(x); }
REAL $ceil@(REAL x) { return %%ceil(x); }
REAL $trunc@(REAL x) { return %%trunc(x); }
REAL $round@(REAL x) { return %%round(x); }
long $lround@(REAL x) { return %%round(x); }
REAL $exp@(REAL x) { return %%exp(x); }
REAL $log@(REAL x) { return %%log(x); }
REAL $log2@(REAL x) { return %%log2(x); }
REAL $log10@(REAL x) { return %%log10(x); }
REAL $tanh@(REAL x) { return %%tanh(x); }

REAL $pow@(REAL x, REAL y) {
    if (%%is_known(y) && y == 2) return x * x;
    REAL size = $fabs@(x), half = y * 0.5f, infinity = 1 / 0.0f;
    _Bool whole = %%trunc(y) == y, odd = whole && %%trunc(half) != half;
    if (y == 0 || x == 1) return 1;
    if (x != x || y != y || x < 0 && size != infinity && !whole) return 0 / 0.0f;
    REAL power = size == 1 ? 1
        : size == 0 || size == infinity || $fabs@(y) == infinity ? (size > 1 == y > 0 ? infinity : 0)
        : %%pow(size, y);
    return $signbit@(x) && odd ? -power : power;
}
REAL $exp2@(REAL x) { return $pow@(2, x); }
