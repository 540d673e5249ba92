/* format.h - write values as coppice.conf does */
#ifndef COP_FORMAT_H
#define COP_FORMAT_H

#include "src/common/policy/policy.h"

/* Returned by value: printf("%s", cop_format_duration(90).text) */
typedef struct {
	char text[40];
} cop_formatted_t;

/* Up to six decimals, and none that are not needed: 12.5 */
extern cop_formatted_t cop_format_number(double number);

/* 0.125 is 12.5% */
extern cop_formatted_t cop_format_percent(double fraction);

/* For COP_MEM, MB in the largest unit that is exact (4G); else two decimals */
extern cop_formatted_t cop_format_amount(int resource, double amount);

/* [days-]hh:mm:ss, which every key that takes a time reads, or UNLIMITED */
extern cop_formatted_t cop_format_duration(int64_t seconds);

#endif
