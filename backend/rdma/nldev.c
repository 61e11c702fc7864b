#include "rdma/nldev.h"

#include <errno.h>
#include <libmnl/libmnl.h>
#include <stdlib.h>
#include <string.h>

#include "qos/limits.h"
#include "qos/memory.h"
#include "qos/text.h"

#define MAX_ERRNO 4095
#define DRIVER_QP_TYPE 255

/* The attributes of one message or table entry, by type. */
struct attributes {
	const struct nlattr *of[NLDEV_ATTRIBUTES];
};

/* A run of attributes. libmnl's own loops stop without a word at a broken one. */
struct walk {
	const char *next;
	int left;
};

typedef bool entry_handler(struct nldev_reply *reply, const struct attributes *entry);

static struct walk inside(const struct nlattr *nest)
{
	return (struct walk){ mnl_attr_get_payload(nest), mnl_attr_get_payload_len(nest) };
}

/* NULL at the end, where walk->left is positive if the run was broken. */
static const struct nlattr *step(struct walk *walk)
{
	const struct nlattr *attribute = (const void *)walk->next;

	if (!mnl_attr_ok(attribute, walk->left))
		return NULL;
	int length = MIN(MNL_ALIGN(mnl_attr_get_len(attribute)), walk->left);

	walk->next += length;
	walk->left -= length;
	return attribute;
}

static bool collect(struct walk walk, struct attributes *attributes)
{
	*attributes = (struct attributes){ 0 };
	for (const struct nlattr *attribute; (attribute = step(&walk));)
		if (mnl_attr_get_type(attribute) < NLDEV_ATTRIBUTES)
			attributes->of[mnl_attr_get_type(attribute)] = attribute;
	return walk.left == 0;
}

/* Unknown, with the value 0, if it is absent or has no integer's size. */
static struct opt_int number(const struct attributes *attributes, enum nldev_attribute type)
{
	const struct nlattr *attribute = attributes->of[type];

	switch (attribute ? mnl_attr_get_payload_len(attribute) : 0) {
	case sizeof(uint8_t):
		return known_int(mnl_attr_get_u8(attribute));
	case sizeof(uint32_t):
		return known_int(mnl_attr_get_u32(attribute));
	case sizeof(uint64_t):
		return known_int((int64_t)MIN(mnl_attr_get_u64(attribute), (uint64_t)INT64_MAX));
	default:
		return (struct opt_int){ 0 };
	}
}

static uint32_t u32_or_zero(const struct attributes *attributes, enum nldev_attribute type)
{
	return (uint32_t)number(attributes, type).value;
}

static void copy_text(const struct nlattr *attribute, char *buffer, size_t size)
{
	buffer[0] = '\0';
	if (attribute)
		text_format(buffer, size, "%.*s", mnl_attr_get_payload_len(attribute),
			    (const char *)mnl_attr_get_payload(attribute));
}

static const char *type_word(struct opt_int type)
{
	static const char *const words[] = {
		"SMI",		 "GSI", "RC",	      "UC",	 "UD",	    "RAW_IPV6",
		"RAW_ETHERTYPE", NULL,	"RAW_PACKET", "XRC_INI", "XRC_TGT",
	};

	if (type.value == DRIVER_QP_TYPE)
		return "DRIVER";
	return type.known && type.value < (int64_t)ARRAY_SIZE(words) ? words[type.value] : NULL;
}

static bool add_qp(struct nldev_reply *reply, const struct attributes *entry)
{
	struct opt_int state = number(entry, NLDEV_STATE);

	if (!number(entry, NLDEV_LQPN).known)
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
		.type = type_word(number(entry, NLDEV_TYPE)),
		.rqpn = number(entry, NLDEV_RQPN),
		.pdn = number(entry, NLDEV_PDN),
	};
	if (state.known && state.value < QP_STATES - 1)
		qp->state = (enum qp_state)(state.value + 1);
	copy_text(entry->of[NLDEV_KERN_NAME], qp->kernel_owner, sizeof(qp->kernel_owner));
	return true;
}

static bool add_parent(struct nldev_reply *reply, const struct attributes *entry,
		       enum nldev_attribute key)
{
	/* Old kernels do not number them, and nothing can then refer to one. */
	if (number(entry, key).known)
		*ARRAY_PUSH(reply->parents, reply->parent_count) = (struct nldev_parent){
			.number = u32_or_zero(entry, key),
			.thread = u32_or_zero(entry, NLDEV_PID),
			.context = number(entry, NLDEV_CTXN),
		};
	return true;
}

static bool add_domain(struct nldev_reply *reply, const struct attributes *entry)
{
	return add_parent(reply, entry, NLDEV_PDN);
}

static bool add_context(struct nldev_reply *reply, const struct attributes *entry)
{
	return add_parent(reply, entry, NLDEV_CTXN);
}

static bool add_count(struct nldev_reply *reply, const struct attributes *entry)
{
	char name[8];

	copy_text(entry->of[NLDEV_SUMMARY_NAME], name, sizeof(name));
	if (text_equal(name, "qp"))
		reply->devices[reply->device_count - 1].qp_count =
			(uint64_t)number(entry, NLDEV_SUMMARY_COUNT).value;
	return true;
}

static bool add_counter(struct nldev_reply *reply, const struct attributes *entry)
{
	struct nldev_counter *counter = ARRAY_PUSH(reply->counters, reply->counter_count);

	copy_text(entry->of[NLDEV_COUNTER_NAME], counter->name, sizeof(counter->name));
	counter->value = number(entry, NLDEV_COUNTER_VALUE);
	return true;
}

/* In every table, the entries' type follows the table's. */
static bool parse_table(struct nldev_reply *reply, const struct nlattr *table,
			entry_handler *handle)
{
	struct attributes entry;

	if (!table)
		return true;
	struct walk walk = inside(table);

	for (const struct nlattr *nest; (nest = step(&walk));)
		if (mnl_attr_get_type(nest) == mnl_attr_get_type(table) + 1 &&
		    !(collect(inside(nest), &entry) && handle(reply, &entry)))
			return false;
	return walk.left == 0;
}

static bool add_device(struct nldev_reply *reply, const struct attributes *top)
{
	if (!number(top, NLDEV_DEV_INDEX).known || !top->of[NLDEV_DEV_NAME])
		return false;
	struct nldev_device *device = ARRAY_PUSH(reply->devices, reply->device_count);

	device->index = u32_or_zero(top, NLDEV_DEV_INDEX);
	copy_text(top->of[NLDEV_DEV_NAME], device->name, sizeof(device->name));
	return parse_table(reply, top->of[NLDEV_SUMMARY], add_count);
}

static bool parse_data(struct nldev_reply *reply, const struct nlmsghdr *message)
{
	struct walk walk = { mnl_nlmsg_get_payload(message),
			     (int)mnl_nlmsg_get_payload_len(message) };
	struct attributes top;

	if (!collect(walk, &top))
		return false;
	if (top.of[NLDEV_SUMMARY])
		return add_device(reply, &top);
	return parse_table(reply, top.of[NLDEV_QP], add_qp) &&
	       parse_table(reply, top.of[NLDEV_PD], add_domain) &&
	       parse_table(reply, top.of[NLDEV_CTX], add_context) &&
	       parse_table(reply, top.of[NLDEV_COUNTERS], add_counter);
}

static void finish(struct nldev_reply *reply, int error)
{
	reply->is_done = true;
	if (!reply->error)
		reply->error = error;
}

/* A failed dump reports inside NLMSG_DONE, which mnl_cb_run() would take for success. */
static int error_in(const struct nlmsghdr *message)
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
		finish(reply, error_in(message));
	else if (message->nlmsg_type >= NLMSG_MIN_TYPE && !parse_data(reply, message))
		finish(reply, EBADMSG);
}

void nldev_parse(struct nldev_reply *reply, const void *bytes, size_t length)
{
	for (size_t offset = 0; offset < length && !reply->is_done;) {
		const struct nlmsghdr *message = (const void *)((const char *)bytes + offset);
		size_t left = length - offset;

		/* mnl_nlmsg_ok() lets a length of 2 GiB or more pass as a negative one. */
		if (left < sizeof(*message) || message->nlmsg_len < sizeof(*message) ||
		    message->nlmsg_len > left) {
			finish(reply, EBADMSG);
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
