/* input.h - read and check the JSON status that "coppice plan" is given */
#ifndef COP_INPUT_H
#define COP_INPUT_H

#include "src/common/report/json.h"
#include "src/common/util/error.h"

#define COP_INPUT_MAX_BYTES (64 << 20)
#define COP_INPUT_MAX_VALUES 4000000
#define COP_INPUT_MAX_POOLS 1000
#define COP_INPUT_MAX_NAME 1024
#define COP_INPUT_MAX_AMOUNT 1e15

/*
 * In the result, pools and queues are objects with distinct, printable
 * names. Each pool has a total, and each amount maps resources of that total
 * to numbers from 0 to COP_INPUT_MAX_AMOUNT.
 * RET a new document, or NULL with err set: "line 3: unexpected character"
 */
extern json_object *cop_input_parse(const char *text, size_t size,
				    cop_error_t *err);

#endif
