/* A circuit has no clock. The types are for functions that its entry never calls. */
#pragma once
#include <stddef.h>
typedef long time_t, clock_t;
