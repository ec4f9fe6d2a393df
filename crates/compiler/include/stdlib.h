/* The part of the standard library that needs no heap or system. */
#pragma once
#include <stddef.h>
static int abs(int x) { return x < 0 ? -x : x; }
static long labs(long x) { return x < 0 ? -x : x; }
static long long llabs(long long x) { return x < 0 ? -x : x; }
