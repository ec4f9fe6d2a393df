// Full products, squares and Montgomery's reduction: the part that differs most
// by target.
#pragma once

#include "core/target.h"

#ifdef HG_HOST
#include "limb/product_host.h"
#else
#include "limb/product_device.h"
#endif
