#include "snapshot/source_owners.h"

#include "qos/memory.h"
#include "qos/text.h"

bool source_lacks_service(const struct snapshot *snapshot, const char *source)
{
	bool is_gate = text_equal(source, GATE_SOURCE);

	for_each(service, snapshot->services, snapshot->service_count)
		if (service_has_source(service, source) || (is_gate && service->gate_client_count))
			return false;
	return true;
}
