/* Values as pictures. NAN is unknown, and is left blank. */
#ifndef WIDGETS_CHART_H
#define WIDGETS_CHART_H

#include <stdint.h>

#include "widgets/pen.h"

#define CHART_AXIS_CELLS 9

struct chart_point {
	double value;
	double inner; /* the bar has another colour up to here */
	bool marked;  /* shaded */
};

struct chart {
	const struct chart_point *points; /* the newest first; it is drawn on the right */
	int count;
	int64_t point_ms;
	void (*label)(double value, char *text, size_t size);
	double limit; /* a line is drawn there, unless it is 0 or far above every point */
	const char *limit_name;
	double full_scale; /* the top, unless a value is higher; 0 to go by the values */
};

/* The least round number that is not below @value. */
double chart_ceiling(double value);

void chart_draw(const struct chart *chart, struct canvas *canvas, struct rect area);
/* One cell for each value, the newest first. With a @top of 0 it scales itself. */
void chart_sparkline(struct pen *pen, enum style style, const double *values, int count,
		     double top);
/* The same as text, for a column. It scales itself. */
void chart_format_sparkline(char *text, size_t size, const struct theme_symbols *symbols,
			    const double *values, int count);
void chart_meter(struct pen *pen, enum style style, double fraction, int width);

#endif
