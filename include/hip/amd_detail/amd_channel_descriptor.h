/* Programs include this file by name. Its contents are part of channel_descriptor.h. */
#pragma once

#include <hip/channel_descriptor.h>
