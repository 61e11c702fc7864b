#include "base/regex_characters.h"

#include <string.h>
#include <wchar.h>
#include <wctype.h>

#include "qos/text.h"

#define ASCII_SYMBOLS 128

/* In some encodings a character's second byte can be a bracket, so we go by characters. */
static uint32_t read_character(const char **at)
{
	mbstate_t state = { 0 };
	size_t left = strlen(*at);
	wchar_t character;
	size_t length = mbrtowc(&character, *at, left, &state);

	if (!left)
		return 0;
	if (!length || length > left)
		return (unsigned char)*(*at)++;
	*at += length;
	return (uint32_t)character;
}

static void add_range(bool symbols[REGEX_SYMBOLS], uint32_t low, uint32_t high)
{
	for (uint32_t code = low; code <= high && code - low < REGEX_SYMBOLS; code++)
		symbols[code < ASCII_SYMBOLS ? code : ASCII_SYMBOLS + code % ASCII_SYMBOLS] = true;
}

static void add_class(bool symbols[REGEX_SYMBOLS], const char *name)
{
	wctype_t class = wctype(name);

	for (wint_t code = 0; class && code < ASCII_SYMBOLS; code++)
		symbols[code] |= iswctype(code, class) != 0;
	/* Only the classes of digits have no members outside ASCII. */
	if (!strstr(name, "digit"))
		add_range(symbols, ASCII_SYMBOLS, REGEX_SYMBOLS - 1);
}

/* A shared symbol stands for characters on both sides of the set, so it is in the opposite too. */
static void invert_symbols(bool symbols[REGEX_SYMBOLS])
{
	for (size_t symbol = 0; symbol < REGEX_SYMBOLS; symbol++)
		symbols[symbol] = symbol >= ASCII_SYMBOLS || !symbols[symbol];
}

/* Reads a character, [.c.] or [=c=] and returns it, or adds a [:class:] and returns 0. */
static uint32_t read_bracket_member(const char **at, bool symbols[REGEX_SYMBOLS])
{
	const char *start = *at;

	if (start[0] != '[' || !start[1] || !strchr(":.=", start[1]))
		return read_character(at);
	const char *name = start + 2, *end = strstr(name, (char[]){ start[1], ']', '\0' });
	char class[32];

	if (!end)
		return read_character(at);
	*at = end + 2;
	if (start[1] != ':')
		return read_character(&name);
	add_class(symbols, text_format(class, sizeof(class), "%.*s", (int)(end - name), name));
	return 0;
}

/* A backslash is an ordinary character here, and so is a ] that comes first. */
static void read_bracket(const char **at, bool symbols[REGEX_SYMBOLS])
{
	bool is_inverted = (*at)[1] == '^';

	*at += 1 + is_inverted;
	do {
		uint32_t low = read_bracket_member(at, symbols), high = low;

		if ((*at)[0] == '-' && (*at)[1] != ']') {
			++*at;
			high = read_bracket_member(at, symbols);
		}
		add_range(symbols, low, high);
	} while (**at && **at != ']');
	*at += **at == ']';
	if (is_inverted)
		invert_symbols(symbols);
}

static bool read_escape(const char **at, bool symbols[REGEX_SYMBOLS], struct error *error)
{
	++*at;
	uint32_t code = read_character(at);

	if (code >= '1' && code <= '9')
		return error_set(error, STATUS_USAGE,
				 "\\%c is a back-reference, which POSIX extended regexes do not "
				 "have; write the group's pattern again in its place",
				 (int)code);
	if (code == 'w' || code == 'W') {
		add_class(symbols, "alnum");
		symbols['_'] = true;
	} else if (code == 's' || code == 'S') {
		add_class(symbols, "space");
	} else {
		add_range(symbols, code, code);
	}
	if (code == 'W' || code == 'S')
		invert_symbols(symbols);
	return true;
}

bool regex_characters_read(const char **at, bool symbols[REGEX_SYMBOLS], struct error *error)
{
	memset(symbols, 0, REGEX_SYMBOLS * sizeof(*symbols));
	if (**at == '[') {
		read_bracket(at, symbols);
		return true;
	}
	if (**at == '\\')
		return read_escape(at, symbols, error);
	uint32_t code = read_character(at);

	if (code == '.')
		invert_symbols(symbols);
	else
		add_range(symbols, code, code);
	return true;
}
