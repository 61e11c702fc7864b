#include "node/rdma/nldev.h"

#include <errno.h>
#include <libmnl/libmnl.h>
#include <stdlib.h>
#include <string.h>

#include "qos/limits.h"
#include "qos/memory.h"
#include "qos/text.h"

#define MAX_ERRNO 4095
#define DRIVER_QP_TYPE 255
#define WORD_BITS 64
#define HEADER_BYTES ((int)sizeof(struct nlattr))

/*
 * The attributes of one message or table entry, by type. An element of `of` is valid only if its
 * bit in `present` is set, so that only the bits need clearing for each entry.
 */
struct attribute_index {
	uint64_t present[howmany(NLDEV_ATTRIBUTES, WORD_BITS)];
	const struct nlattr *of[NLDEV_ATTRIBUTES];
};

/*
 * A position in a series of attributes. libmnl's own loops stop silently at a broken one, and its
 * accessors would be some fifty library calls for each QP.
 */
struct attribute_walk {
	const char *next;
	int left;
};

typedef bool entry_handler(struct nldev_reply *reply, const struct attribute_index *entry);

static unsigned type_of(const struct nlattr *attribute)
{
	return attribute->nla_type & (unsigned)NLA_TYPE_MASK;
}

static struct attribute_walk walk_payload(const struct nlattr *attribute)
{
	return (struct attribute_walk){ (const char *)(attribute + 1),
					attribute->nla_len - HEADER_BYTES };
}

/* Returns NULL at the end, where walk->left is positive if the series was broken. */
static inline const struct nlattr *next_attribute(struct attribute_walk *walk)
{
	const struct nlattr *attribute = (const void *)walk->next;

	if (walk->left < HEADER_BYTES || attribute->nla_len < HEADER_BYTES ||
	    attribute->nla_len > walk->left)
		return NULL;
	int length = MIN(MNL_ALIGN(attribute->nla_len), walk->left);

	walk->next += length;
	walk->left -= length;
	return attribute;
}

static bool index_attributes(struct attribute_walk walk, struct attribute_index *attributes)
{
	memset(attributes->present, 0, sizeof(attributes->present));
	for (const struct nlattr *attribute; (attribute = next_attribute(&walk));) {
		unsigned type = type_of(attribute);

		if (type < NLDEV_ATTRIBUTES) {
			attributes->present[type / WORD_BITS] |= UINT64_C(1) << type % WORD_BITS;
			attributes->of[type] = attribute;
		}
	}
	return walk.left == 0;
}

/* Returns NULL if the attribute is absent. */
static const struct nlattr *find_attribute(const struct attribute_index *attributes,
					   enum nldev_attribute type)
{
	return attributes->present[type / WORD_BITS] >> type % WORD_BITS & 1 ? attributes->of[type]
									     : NULL;
}

/* The result is unknown, with the value 0, if the attribute is absent or of no integer's size. */
static inline struct opt_int get_number(const struct attribute_index *attributes,
					enum nldev_attribute type)
{
	const struct nlattr *attribute = find_attribute(attributes, type);
	uint32_t word;

	switch (attribute ? walk_payload(attribute).left : 0) {
	case sizeof(uint8_t):
		return known_int((uint8_t)*walk_payload(attribute).next);
	case sizeof(uint32_t):
		memcpy(&word, walk_payload(attribute).next, sizeof(word));
		return known_int(word);
	case sizeof(uint64_t):
		return known_int((int64_t)MIN(mnl_attr_get_u64(attribute), (uint64_t)INT64_MAX));
	default:
		return (struct opt_int){ 0 };
	}
}

static inline uint32_t u32_or_zero(const struct attribute_index *attributes,
				   enum nldev_attribute type)
{
	return (uint32_t)get_number(attributes, type).value;
}

static void copy_text(const struct nlattr *attribute, char *buffer, size_t size)
{
	buffer[0] = '\0';
	if (attribute)
		text_format(buffer, size, "%.*s", mnl_attr_get_payload_len(attribute),
			    (const char *)mnl_attr_get_payload(attribute));
}

static const char *qp_type_name(struct opt_int type)
{
	static const char *const words[] = {
		"SMI",		 "GSI", "RC",	      "UC",	 "UD",	    "RAW_IPV6",
		"RAW_ETHERTYPE", NULL,	"RAW_PACKET", "XRC_INI", "XRC_TGT",
	};

	if (type.value == DRIVER_QP_TYPE)
		return "DRIVER";
	return type.known && type.value < (int64_t)ARRAY_SIZE(words) ? words[type.value] : NULL;
}

static bool add_qp(struct nldev_reply *reply, const struct attribute_index *entry)
{
	struct opt_int state = get_number(entry, NLDEV_STATE);

	if (!get_number(entry, NLDEV_LQPN).known)
		return false;
	if (reply->qp_count == LIMIT_QPS) {
		reply->error = E2BIG;
		return false;
	}
	struct nldev_qp *qp = ARRAY_PUSH(reply->qps, reply->qp_count);

	*qp = (struct nldev_qp){
		.lqpn = u32_or_zero(entry, NLDEV_LQPN),
		.port = u32_or_zero(entry, NLDEV_PORT_INDEX),
		.thread = u32_or_zero(entry, NLDEV_PID),
		.sq_psn = u32_or_zero(entry, NLDEV_SQ_PSN),
		.rq_psn = u32_or_zero(entry, NLDEV_RQ_PSN),
		.type = qp_type_name(get_number(entry, NLDEV_TYPE)),
		.rqpn = get_number(entry, NLDEV_RQPN),
		.pdn = get_number(entry, NLDEV_PDN),
	};
	if (state.known && state.value < QP_STATES - 1)
		qp->state = (enum qp_state)(state.value + 1);
	copy_text(find_attribute(entry, NLDEV_KERN_NAME), qp->kernel_owner,
		  sizeof(qp->kernel_owner));
	return true;
}

static bool add_parent(struct nldev_reply *reply, const struct attribute_index *entry,
		       enum nldev_attribute key)
{
	/* Old kernels do not number them, and nothing can then refer to one. */
	if (get_number(entry, key).known)
		*ARRAY_PUSH(reply->parents, reply->parent_count) = (struct nldev_parent){
			.number = u32_or_zero(entry, key),
			.thread = u32_or_zero(entry, NLDEV_PID),
			.context = get_number(entry, NLDEV_CTXN),
		};
	return true;
}

static bool add_domain(struct nldev_reply *reply, const struct attribute_index *entry)
{
	return add_parent(reply, entry, NLDEV_PDN);
}

static bool add_context(struct nldev_reply *reply, const struct attribute_index *entry)
{
	return add_parent(reply, entry, NLDEV_CTXN);
}

/* Reads an entry of a device's summary, which counts its resources of each kind. */
static bool add_count(struct nldev_reply *reply, const struct attribute_index *entry)
{
	char name[8];

	copy_text(find_attribute(entry, NLDEV_SUMMARY_NAME), name, sizeof(name));
	if (text_equal(name, "qp"))
		reply->devices[reply->device_count - 1].qp_count =
			(uint64_t)get_number(entry, NLDEV_SUMMARY_COUNT).value;
	return true;
}

static bool add_counter(struct nldev_reply *reply, const struct attribute_index *entry)
{
	struct nldev_counter *counter = ARRAY_PUSH(reply->counters, reply->counter_count);

	copy_text(find_attribute(entry, NLDEV_COUNTER_NAME), counter->name, sizeof(counter->name));
	counter->value = get_number(entry, NLDEV_COUNTER_VALUE);
	return true;
}

/* In every table, the entries' type follows the table's. */
static bool parse_table(struct nldev_reply *reply, const struct nlattr *table,
			entry_handler *handle)
{
	struct attribute_index entry;

	if (!table)
		return true;
	struct attribute_walk walk = walk_payload(table);

	for (const struct nlattr *nest; (nest = next_attribute(&walk));)
		if (type_of(nest) == type_of(table) + 1 &&
		    !(index_attributes(walk_payload(nest), &entry) && handle(reply, &entry)))
			return false;
	return walk.left == 0;
}

static bool add_device(struct nldev_reply *reply, const struct attribute_index *top)
{
	if (!get_number(top, NLDEV_DEV_INDEX).known || !find_attribute(top, NLDEV_DEV_NAME))
		return false;
	struct nldev_device *device = ARRAY_PUSH(reply->devices, reply->device_count);

	device->index = u32_or_zero(top, NLDEV_DEV_INDEX);
	copy_text(find_attribute(top, NLDEV_DEV_NAME), device->name, sizeof(device->name));
	return parse_table(reply, find_attribute(top, NLDEV_SUMMARY), add_count);
}

static bool parse_data(struct nldev_reply *reply, const struct nlmsghdr *message)
{
	struct attribute_walk walk = { mnl_nlmsg_get_payload(message),
				       (int)mnl_nlmsg_get_payload_len(message) };
	struct attribute_index top;

	if (!index_attributes(walk, &top))
		return false;
	if (find_attribute(&top, NLDEV_SUMMARY))
		return add_device(reply, &top);
	return parse_table(reply, find_attribute(&top, NLDEV_QP), add_qp) &&
	       parse_table(reply, find_attribute(&top, NLDEV_PD), add_domain) &&
	       parse_table(reply, find_attribute(&top, NLDEV_CTX), add_context) &&
	       parse_table(reply, find_attribute(&top, NLDEV_COUNTERS), add_counter);
}

static void end_reply(struct nldev_reply *reply, int error)
{
	reply->is_done = true;
	if (!reply->error)
		reply->error = error;
}

/* A failed dump reports inside NLMSG_DONE, which mnl_cb_run() would take for success. */
static int parse_error(const struct nlmsghdr *message)
{
	int status;

	if (mnl_nlmsg_get_payload_len(message) < sizeof(status))
		return message->nlmsg_type == NLMSG_DONE ? 0 : EBADMSG;
	memcpy(&status, mnl_nlmsg_get_payload(message), sizeof(status));
	if (status < -MAX_ERRNO)
		return EBADMSG;
	return status < 0 ? -status : 0;
}

static void parse_message(struct nldev_reply *reply, const struct nlmsghdr *message)
{
	if (message->nlmsg_seq != reply->sequence)
		return;
	if (message->nlmsg_type == NLMSG_DONE || message->nlmsg_type == NLMSG_ERROR)
		end_reply(reply, parse_error(message));
	else if (message->nlmsg_type >= NLMSG_MIN_TYPE && !parse_data(reply, message))
		end_reply(reply, EBADMSG);
}

void nldev_parse(struct nldev_reply *reply, const void *bytes, size_t length)
{
	for (size_t offset = 0; offset < length && !reply->is_done;) {
		const struct nlmsghdr *message = (const void *)((const char *)bytes + offset);
		size_t left = length - offset;

		/* mnl_nlmsg_ok() lets a length of 2 GiB or more pass as a negative one. */
		if (left < sizeof(*message) || message->nlmsg_len < sizeof(*message) ||
		    message->nlmsg_len > left) {
			end_reply(reply, EBADMSG);
			return;
		}
		parse_message(reply, message);
		offset += NLMSG_ALIGN(message->nlmsg_len);
	}
}

void nldev_clear(struct nldev_reply *reply)
{
	free(reply->devices);
	free(reply->qps);
	free(reply->parents);
	free(reply->counters);
	*reply = (struct nldev_reply){ 0 };
}
