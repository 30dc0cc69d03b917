#include "daemon/server/server.h"

int
main(int argument_count, char **arguments)
{
    return server_main(argument_count, arguments);
}
