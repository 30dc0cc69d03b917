#ifndef CLIENT_CLI_CARDS_H
#define CLIENT_CLI_CARDS_H

/* A bit for each enum nv50cc_chip among the PCI devices under `folder`, as sysfs lays them out. */
unsigned chips_of_cards(const char *folder);

#endif
