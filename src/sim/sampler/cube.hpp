// The geometry of cube maps. Faces count +x, -x, +y, -y, +z, -z, and s and t run from 0 to 1 across each.
#pragma once

#include "sim/texel/texel.hpp"

namespace tepui::sim {

struct CubePoint {
    unsigned face;
    float s, t;
};

// The same direction, in the plane of another face.
CubePoint seen_from(unsigned face, CubePoint point);
// The same direction, on the face that it hits.
CubePoint onto_cube(CubePoint point);

} // namespace tepui::sim
