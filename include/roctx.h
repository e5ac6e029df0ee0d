// Another name for roctx.h.
#pragma once

#include <roctracer/roctx.h>
