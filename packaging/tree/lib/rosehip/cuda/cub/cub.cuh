/* CUB, as another name for hipCUB, which must be on the include path. */
#pragma once

#include <hipcub/hipcub.hpp>

namespace cub = hipcub;
