#pragma once

#include <glib.h>
#include <math.h>

/* Box and Muller's method. */
static inline double
normal(GRand *random, double deviation)
{
	return deviation * sqrt(-2 * log(1 - g_rand_double(random))) *
	       cos(2 * G_PI * g_rand_double(random));
}
