/* A circuit has no files. The type is for functions that its entry never calls. */
#pragma once
#include <stddef.h>
typedef struct __file FILE;
#define EOF (-1)
