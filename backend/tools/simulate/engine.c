#include "tools/simulate/engine.h"

#include <stdlib.h>

#include "qos/memory.h"

#define PROMPT_TOKENS_PER_STEP 2048

struct engine_stream {
	size_t request;
	uint32_t tokens_left;
};

/* An empty prompt still takes a step. */
static int64_t prompt_length(const struct engine *engine, size_t request)
{
	return MAX(engine->trace->arrivals[request].input_tokens, 1);
}

void engine_finish(struct engine *engine)
{
	free(engine->streams);
}

void engine_admit(struct engine *engine)
{
	engine->report(engine->context, engine->arrived++, REQUEST_BEGIN);
}

size_t engine_in_flight(const struct engine *engine)
{
	return engine->arrived - engine->prompted + engine->stream_count;
}

int64_t engine_begin_step(struct engine *engine)
{
	int64_t tokens = -engine->prompt_tokens;

	for (size_t request = engine->prompted;
	     request < engine->arrived && tokens < PROMPT_TOKENS_PER_STEP; request++)
		tokens += prompt_length(engine, request);
	tokens = MIN(tokens, PROMPT_TOKENS_PER_STEP);
	engine->prompt_tokens += tokens;
	return engine->costs.base_ns + engine->costs.stream_ns * (int64_t)engine->stream_count +
	       engine->costs.prompt_token_ns * tokens;
}

/* Gives their first token to the requests whose whole prompt has now been processed. */
static void start_streams(struct engine *engine)
{
	while (engine->prompted < engine->arrived &&
	       engine->prompt_tokens >= prompt_length(engine, engine->prompted)) {
		size_t request = engine->prompted++;
		uint32_t tokens = MAX(engine->trace->arrivals[request].output_tokens, 1);

		engine->prompt_tokens -= prompt_length(engine, request);
		*ARRAY_PUSH(engine->streams, engine->stream_count) =
			(struct engine_stream){ request, tokens - 1 };
		engine->report(engine->context, request, REQUEST_FIRST);
	}
}

void engine_end_step(struct engine *engine)
{
	size_t kept = 0;

	for_each(stream, engine->streams, engine->stream_count) {
		stream->tokens_left--;
		engine->report(engine->context, stream->request, REQUEST_TOKEN);
	}
	start_streams(engine);
	for_each(stream, engine->streams, engine->stream_count) {
		if (stream->tokens_left)
			engine->streams[kept++] = *stream;
		else
			engine->report(engine->context, stream->request, REQUEST_END);
	}
	engine->stream_count = kept;
}
