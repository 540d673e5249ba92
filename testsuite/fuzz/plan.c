/* plan.c - libFuzzer target: the status that coppice plan is given */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "src/common/conf/conf.h"
#include "src/common/report/plan.h"
#include "src/common/util/text.h"

static const char conf[] =
	"Balance=YES\n"
	"PoolName=q ShareBy=cpu,node\n"
	"QueueName=a Capacity=cpu=8,gres/gpu:a100=2 MaxCapacity=80%\n"
	"QueueName=a.x Capacity=1w DisablePreemption=YES\n"
	"QueueName=a.y Capacity=3w OwnNodes=n1\n"
	"QueueName=u Capacity=50% AutoCreate=User LeafCapacity=cpu=4\n"
	"Share=u Pool=q Capacity=license/x=1\n";

extern int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static json_object *_plan(const char *text, size_t size)
{
	cop_vec_t notes = { 0 };
	cop_policy_t *policy = cop_conf_parse("f", conf, &notes);
	cop_error_t err = { "" };
	json_object *status = cop_input_parse(text, size, &err);
	json_object *plan;

	if (!policy)
		abort();
	plan = status ? cop_plan(policy, status, &notes, &err) : NULL;
	if (!plan == !err.text[0])
		abort();
	json_object_put(status);
	cop_policy_destroy(policy);
	cop_vec_free(&notes, free);
	return plan;
}

extern int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	json_object *plan = _plan((const char *) data, size), *again;

	if (!plan)
		return 0;
	if (!cop_text_is_printable(cop_json_write(plan)) ||
	    !(again = json_tokener_parse(cop_json_write(plan))))
		abort();
	json_object_put(again);
	json_object_put(plan);
	return 0;
}
