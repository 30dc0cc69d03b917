#ifndef CLIENT_LIB_BOUNDS_H
#define CLIENT_LIB_BOUNDS_H

#include "api/nv50cc.h"

/* Checks every number that a driver would use as an index, a size or a shift. Gives NULL, or the
 * name of what is out of bounds. */
const char *reply_out_of_bounds(const struct nv50cc_reply *reply);

#endif
