/* CUB, as another name for hipCUB. */
#pragma once

#include <hipcub/hipcub.hpp>

namespace cub = hipcub;
