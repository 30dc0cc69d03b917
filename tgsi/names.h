/* The words of Mesa's text form, for the reader and the printer. */
#ifndef TGSI_NAMES_H
#define TGSI_NAMES_H

#include "tgsi/tgsi.h"

/* Indexed by the enum that the names stand for. NULL fills the gaps. */
struct tgsi_names {
    const char *const *names;
    unsigned count;
    const char *description; /* for messages */
};

extern const struct tgsi_names tgsi_stage_names;
extern const struct tgsi_names tgsi_file_names;
extern const struct tgsi_names tgsi_semantic_names;
extern const struct tgsi_names tgsi_interpolation_names;
extern const struct tgsi_names tgsi_location_names;
extern const struct tgsi_names tgsi_result_type_names;
extern const struct tgsi_names tgsi_property_names;

/* NULL for a property whose value is a number. */
const struct tgsi_names *tgsi_property_value_names(enum tgsi_property property);

#endif
