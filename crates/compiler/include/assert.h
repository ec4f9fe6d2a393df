/* A circuit cannot stop, so assertions are left out, as under NDEBUG. */
#pragma once
#define static_assert _Static_assert
#define assert(condition) ((void)0)
