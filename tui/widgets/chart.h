/*
 * Draws numbers as bar charts, one-row sparklines and horizontal meters. A value of NAN means
 * unknown, and is left blank.
 */
#ifndef WIDGETS_CHART_H
#define WIDGETS_CHART_H

#include <stdint.h>

#include "widgets/pen.h"

/* The vertical axis and its labels take this many cells on the left of a chart. */
#define CHART_AXIS_CELLS 9

struct chart_point {
	double value;
	double inner; /* the bar has a second colour up to this value */
	bool marked;  /* the column is shaded, which shows that a job was held then */
};

struct chart {
	const struct chart_point *points; /* the newest comes first, and is drawn on the right */
	int count;
	int64_t point_ms;				      /* the time that one point covers */
	void (*label)(double value, char *text, size_t size); /* formats a value for the axis */
	/* A line is drawn at this value, unless it is 0 or far above every point. */
	double limit;
	const char *limit_name;
	/*
	 * This is the top of the scale unless a point is higher. With 0, the points set the scale.
	 */
	double full_scale;
};

/* Returns the smallest round number that is not below @value, for the top of a scale. */
double chart_ceiling(double value);

/* Draws a bar for each point that fits in @area, and a time axis if there is room for it. */
void chart_draw(const struct chart *chart, struct canvas *canvas, struct rect area);
/*
 * Draws one cell for each value. values[0] is the newest, and is drawn on the right. If @top is 0,
 * the highest value sets the scale.
 */
void chart_sparkline(struct pen *pen, enum style style, const double *values, int count,
		     double top);
/* Writes a sparkline into @text, for a table's column. The highest value sets the scale. */
void chart_format_sparkline(char *text, size_t size, const struct theme_symbols *symbols,
			    const double *values, int count);
/* Draws a bar of @width cells, of which @fraction (0 to 1) is filled. */
void chart_meter(struct pen *pen, enum style style, double fraction, int width);

#endif
