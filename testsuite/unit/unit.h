/* unit.h - what a file of unit tests gives to the shared main() */
#ifndef COP_UNIT_H
#define COP_UNIT_H

#include <check.h>

/* Each test program defines this once. main() runs the suite and frees it. */
extern Suite *unit_suite(void);

#endif
