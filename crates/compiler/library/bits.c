// A template, for each size of integer. Zero has as many leading and trailing zeros as it has bits.
REAL $@abs(REAL x) { return x < 0 ? -x : x; }
int $popcount@(WORD x) { return %%count_ones(x); }
int $parity@(WORD x) { return %%count_ones(x) & 1; }
int $clz@(WORD x) { return %%leading_zeros(x); }
int $ctz@(WORD x) { return %%count_ones(x ^ (x | x - 1)); }
int $ffs@(WORD x) { return x ? %%count_ones(x ^ x - 1) : 0; }
