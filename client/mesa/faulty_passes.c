/* Turns off an optional pass of Mesa's that spoils the NIR before either compiler sees it. */
#include "client/mesa/adapter.h"

bool __wrap_nir_opt_find_array_copies(struct nir_shader *shader);

/* With it, Mesa 25.0 can let a write to an array show in a copy of the array that was made before.
 */
bool
__wrap_nir_opt_find_array_copies(struct nir_shader *shader)
{
    (void)shader;
    return false;
}
